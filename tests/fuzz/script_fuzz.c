// Reads any bytes as a script, and plays what is accepted on the example levels.
#include "fuzz/target.h"
#include "gltf/document.h"
#include "sim/script.h"

#include <math.h>

#define STEPS 6

static bool is_finite(const sim *s)
{
    sim_body_info body;
    for (sim_id id = 0; id < sim_id_limit(s); id++)
        for (int i = 0; i < 3 && sim_read_body(s, id, &body); i++)
            if (!isfinite(body.center[i] + body.velocity[i] + body.spin[i] + body.pose.rotation[i] + body.mass))
                return false;
    return true;
}

static void play(const sim_script *script, const epi_level *level)
{
    epi_error error;
    sim *s = sim_create(level, &(sim_options){.max_bodies = 64, .keep_history = true}, &error);
    for (int step = 0; s && step < STEPS && sim_script_run_due(script, s, &error); step++)
        sim_step(s);
    if (!s || !is_finite(s))
        abort();
    sim_destroy(s);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {EPI_SOURCE_DIR "/tests/levels/palm.gltf",
                                        EPI_SOURCE_DIR "/tests/levels/plank.gltf"};
    static epi_level *levels[G_N_ELEMENTS(PATHS)];
    epi_error error;
    sim_script *script = sim_script_parse((const char *)data, size, "fuzz", &error);
    if (!script && !g_utf8_validate(error.message, -1, NULL))
        abort();
    for (size_t i = 0; script && i < G_N_ELEMENTS(PATHS); i++) {
        if (!levels[i] && !(levels[i] = epi_load_level(PATHS[i], NULL, &error)))
            abort();
        play(script, levels[i]);
    }
    sim_script_free(script);
    return 0;
}
