// The level that the sandbox is running: its clock, and starting it again.
#include "session.h"

#include "../demo/demo.h"
#include "author/save.h"
#include "level/level.h"

static epi_level *load_demo(const play_session *session, epi_error *error)
{
    g_autoptr(epi_document) document = demo_document(session->demo_decor, DEMO_SEED);
    g_autoptr(GBytes) bytes = epi_document_encode(document, true, error);
    epi_level_desc desc = session->options.level;
    desc.name = "demo";
    return bytes ? epi_load_level_memory(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &desc, error) : NULL;
}

static epi_level *load_file(play_session *session, epi_error *error)
{
    // Before reading, so that a save during the read is noticed.
    watch_file(&session->watch, session->path);
    g_autoptr(epi_document) document = epi_document_open(session->path, &session->options.level, error);
    if (!document)
        return NULL;
    for (const char *const *file = epi_document_files(document); *file; file++)
        watch_file(&session->watch, *file);
    return epi_document_level(document, error);
}

static sim *start_sim(const play_session *session, const level_run *run, epi_error *error)
{
    sim_options options = run_sim_options(&session->options);
    sim *started = sim_create(run->level, &options, error);
    if (started && !sim_script_run_due(run->script, started, error))
        g_clear_pointer(&started, sim_destroy);
    return started;
}

bool session_load(play_session *session, epi_error *error)
{
    g_auto(level_run) run = {0};
    if (session->options.script) {
        watch_file(&session->watch, session->options.script);
        if (!(run.script = sim_script_read(session->options.script, error)))
            return false;
    }
    run.level = session->path ? load_file(session, error) : load_demo(session, error);
    if (!run.level || !(run.sim = start_sim(session, &run, error)))
        return false;
    print_level_warnings(run.level);
    level_run old = session->run;
    session->run = run;
    run = old;
    return true;
}

bool session_reset(play_session *session, epi_error *error)
{
    sim *fresh = start_sim(session, &session->run, error);
    if (!fresh)
        return false;
    sim_destroy(session->run.sim);
    session->run.sim = fresh;
    return true;
}

void clear_session(play_session *session)
{
    clear_run(&session->run);
    clear_watch(&session->watch);
}
