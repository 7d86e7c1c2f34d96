// Stand-ins that keep the module small.
#include <epiphyte/epiphyte.h>

#include <math.h>

// In place of the core's choice, which would bring the portable kernels too.
extern const struct kernels epi_wasm_kernels;
const struct kernels *epi_choose_kernels(epi_simd most);

const struct kernels *epi_choose_kernels(epi_simd most)
{
    (void)most;
    return &epi_wasm_kernels;
}

// Only jolts use these, so no link depends on how a browser rounds them.
#ifdef __wasm__
__attribute__((import_module("Math"), import_name("sin"))) float host_sin(float angle);
__attribute__((import_module("Math"), import_name("exp"))) float host_exp(float power);

float sinf(float angle)
{
    return host_sin(angle);
}

float expf(float power)
{
    return host_exp(power);
}
#endif
