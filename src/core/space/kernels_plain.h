// The kernels that have no lanes, in plain C, for each instruction set that has none of its own.
#ifndef EPI_CORE_SPACE_KERNELS_PLAIN_H
#define EPI_CORE_SPACE_KERNELS_PLAIN_H

#include "core/space/kernels.h"

static inline size_t make_first_moves(move_table to, const epi_move *moves, size_t count)
{
    size_t made = 0;
    while (made < count && is_pose(&moves[made].pose) && make_first_move(&to, &moves[made], &to.old_stamps[made]))
        prefetch_move(&to, &moves[min_size(++made + LOOK_AHEAD, count - 1)]);
    return made;
}

static inline void transform(const float pose[12], const float *matrices, uint32_t count, float *out, bool stream,
                             bool reads_ahead)
{
    (void)stream;
    (void)reads_ahead;
    for (uint32_t axis = 0; axis < 4 * count; axis++, matrices += 3, out += 3) {
        for (int row = 0; row < 3; row++) {
            float turned = pose[row] * matrices[0] + pose[3 + row] * matrices[1] + pose[6 + row] * matrices[2];
            out[row] = axis % 4 == 3 ? turned + pose[9 + row] : turned;
        }
    }
}

static inline void finish_streaming(void)
{
}

#endif
