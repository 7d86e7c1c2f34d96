// The phase, rank and tint of a decor, which the file gives or which are chosen for it.
#include "level/prefabs.h"
#include "mesh/random.h"

// From its own numbers, so that what is chosen for it stays the same when other instances come and go.
static epi_random random_of(uint32_t node, const epi_instance *instance)
{
    return instance ? epi_random_at(instance->translation) : (epi_random){(uint64_t)node << 32};
}

void epi_describe_look(const epi_rider_data *data, const epi_instance *instance, epi_decor_desc *desc)
{
    epi_random random = random_of(data->seed_node, instance);
    float own_phase = (float)epi_random_below(&random, 256) / 256;
    float own_rank = (float)epi_random_below(&random, 256) / 256;
    float phase = instance && instance->phase >= 0 ? instance->phase : data->phase;
    float rank = instance && instance->rank >= 0 ? instance->rank : data->rank;
    desc->phase = phase >= 0 ? phase - floorf(phase) : own_phase;
    desc->rank = rank >= 0 ? fminf(rank, 1) : own_rank;
    for (int i = 0; i < 3; i++)
        desc->tint[i] = instance ? epi_multiply_tints(instance->tint[i], data->tint[i]) : data->tint[i];
    desc->hidden = data->rider.hidden;
}

void epi_vary_look(const epi_copy_look *look, epi_decor_desc *desc)
{
    desc->phase += (float)look->phase / 256;
    desc->phase -= floorf(desc->phase);
    desc->rank += (float)look->rank / 256;
    desc->rank -= look->rank > 0 ? floorf(desc->rank) : 0;
    for (int i = 0; i < 3; i++)
        desc->tint[i] = epi_multiply_tints(desc->tint[i], look->tint[i]);
    desc->hidden |= look->hidden;
}
