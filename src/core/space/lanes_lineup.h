// The part of lanes.h that lines up to a page of carriers in rows, so that a kernel finds each pose at a constant
// offset.
#ifdef LANES

typedef struct pose_row {
    const epi_pose *now, *before;
} pose_row;

// Neighbours that all moved in this step are a row of the table as it is. Any others' poses are copied.
typedef struct lineup {
    uint32_t count;
    uint32_t carriers[PAGE_ROWS]; // the last row is filled up with the first carrier
    pose_row rows[PAGE_ROWS / LANES];
    epi_pose copies[2][PAGE_ROWS];
} lineup;

KERNEL bool are_neighbours(const uint32_t row[LANES])
{
    return row[LANES - 1] - row[0] == LANES - 1;
}

// No stamp is of a later step, so the bits that they share are this step's only if all are.
KERNEL bool have_moved(const pose_state *states, size_t count, uint32_t step)
{
    const uint64_t wanted = stamp_bits(step << STAMP_STEP_SHIFT);
    uint64_t shared = wanted;
    for (size_t i = 0; i < count; i++)
        shared &= state_bits(states[i]);
    return shared == wanted;
}

KERNEL void list_carriers(uint32_t first, uint64_t bits, lineup *out)
{
    uint32_t count = 0;
    if (bits == UINT64_MAX) {
        for (; count < PAGE_ROWS; count++)
            out->carriers[count] = first + count;
    } else {
        for (; bits; bits &= bits - 1)
            out->carriers[count++] = first + lowest_bit(bits);
        for (uint32_t i = count; i % LANES != 0; i++)
            out->carriers[i] = out->carriers[0];
    }
    out->count = count;
}

KERNEL pose_row copy_row(const pose_table *poses, bool blends, size_t at, lineup *out)
{
    for (size_t i = at; i < at + LANES; i++) {
        const size_t index = out->carriers[i];
        const pose_state state = poses->states[index];
        prefetch_ahead(&poses->sides[side_now(state)][index]);
        out->copies[0][i] = poses->sides[side_now(state)][index];
        if (blends)
            out->copies[1][i] = poses->sides[side_before(state, poses->step)][index];
    }
    return (pose_row){&out->copies[0][at], &out->copies[1][at]};
}

// The carriers are those that have a bit, counted from `first`. Without `blends`, no row's `before` may be read.
TARGET NOT_INLINED static void line_up(const pose_table *poses, bool blends, uint32_t first, uint64_t bits,
                                       lineup *restrict out)
{
    const uint32_t step = poses->step;
    const pose_row moved = {poses->sides[side_of_step(step)], poses->sides[!side_of_step(step)]};
    list_carriers(first, bits, out);
    if (bits == UINT64_MAX && have_moved(&poses->states[first], PAGE_ROWS, step)) {
        for (size_t row = 0; row < PAGE_ROWS / LANES; row++)
            out->rows[row] = (pose_row){&moved.now[first + row * LANES], &moved.before[first + row * LANES]};
        return;
    }
    for (size_t at = 0; at < out->count; at += LANES) {
        const size_t index = out->carriers[at];
        out->rows[at / LANES] = are_neighbours(&out->carriers[at]) && have_moved(&poses->states[index], LANES, step)
                                    ? (pose_row){&moved.now[index], &moved.before[index]}
                                    : copy_row(poses, blends, at, out);
    }
}

// The columns of a table of carriers are each read in order, but too many at once for the processor to see that.
KERNEL void prefetch_column(const void *rows, size_t row_size)
{
    prefetch_lines_ahead(rows, LANES * row_size);
}

// The row that starts `at` so many carriers. It reads ahead in the table, where the next rows are likely to be.
KERNEL pose_row row_at(const lineup *lined, size_t at, bool blends)
{
    const pose_row row = lined->rows[at / LANES];
    prefetch_column(row.now, sizeof(epi_pose));
    if (blends)
        prefetch_column(row.before, sizeof(epi_pose));
    return row;
}

#endif
