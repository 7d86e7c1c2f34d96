// Short ways to build and inspect a world, each of which fails the test if a call fails.
#ifndef EPI_TESTS_CORE_FIXTURE_H
#define EPI_TESTS_CORE_FIXTURE_H

#include "reference.h"
#include "support/test.h"

#define ok(call) assert_int_equal(call, EPI_OK)
#define assert_same(a, b) assert_true(EPI_SAME(a, b))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define NO_BODY ((epi_body){0, 0})

// Zeroed, and never NULL.
void *allocate(size_t count, size_t size);

epi_world *new_world(void);

// Fails the test with the first of the core's invariants that does not hold.
void validate(const epi_world *world);

// That the last call failed over this entry of this list, or for want of this capacity.
void assert_blamed(const epi_world *world, const char *list, size_t entry);
void assert_full(const epi_world *world, epi_status status, const char *capacity);

// False, with a word of why, where the processor lacks it. A test must not then take another set for this one.
bool has_simd(epi_simd simd);
epi_world *new_simd_world(epi_simd simd);

epi_stats stats_of(const epi_world *world);

// A tuft 0.2 m wide and 0.5 m high, with its origin at its foot.
epi_kind_desc tuft_desc(void);
epi_kind add_kind(epi_world *world, epi_kind_desc desc);

epi_pose pose_xyz(double x, double y, double z);
epi_shape add_box_shape(epi_world *world, const float center[3], const float half[3]);
epi_body add_shaped_body(epi_world *world, const epi_part *parts, size_t count, epi_pose pose);
epi_body add_box(epi_world *world, epi_pose pose, float half_x, float half_y, float half_z);
void move_body(epi_world *world, epi_body body, epi_pose pose);

epi_decor_desc decor_desc(epi_kind kind, epi_body body, double x, double y, double z);
epi_decor add_decor(epi_world *world, epi_kind kind, epi_body body, double x, double y, double z);

// `count` decor at random on a level square around the origin. `ids` may be NULL.
void add_lawn(epi_world *world, epi_kind kind, epi_body body, size_t count, float half_width, epi_decor *ids);

epi_decor_desc read_decor(const epi_world *world, epi_decor decor);
placement placement_now(const epi_world *world, epi_decor decor);
void assert_at(const epi_world *world, epi_decor decor, double x, double y, double z);

// A camera at `eye` that looks along -Z with a square field of view of 60 degrees.
epi_view camera_view(double x, double y, double z, float far_distance);

typedef struct spans {
    epi_span *at; // for the caller to free
    size_t count, records;
} spans;

spans cull(const epi_world *world, const epi_view *view);
bool is_drawn(const epi_world *world, const epi_view *view, epi_decor decor);

// A decor's record, and its 3x4 matrix in a frame. It must not be hidden.
epi_record record_for(const epi_world *world, epi_decor decor);
void matrix_for(const epi_world *world, const epi_frame *frame, epi_decor decor, float matrix[12]);

// Enough steps for every body that does not move to come to rest.
void let_rest(epi_world *world);

// How many records and poses a renderer would upload now. It then has them.
typedef struct upload {
    uint32_t records, poses;
} upload;

upload take_changes(epi_world *world, epi_frame frame);

#endif
