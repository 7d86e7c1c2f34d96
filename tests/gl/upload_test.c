// A frame costs what changed, not what exists.
#include "studio.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

// Bodies in a square grid that fills the view, each with a heap of small cards.
static epi_body *add_heaps(studio *s, epi_kind kind, int side, int each)
{
    epi_body *bodies = g_new(epi_body, side * side);
    g_autofree epi_decor_desc *descs = g_new(epi_decor_desc, each);
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            bodies[y * side + x] = add_body(s, 9.0 * x / side - 4.5, 9.0 * y / side - 4.5, 0);
            for (int k = 0; k < each; k++)
                descs[k] = decor_at(kind, bodies[y * side + x], 0, 0, -0.001 * k);
            require(epi_add_decor(s->world, descs, each, NULL) == EPI_OK);
        }
    }
    return bodies;
}

static void shift(studio *s, epi_body body, double z)
{
    epi_body_state state;
    epi_read_body(s->world, body, &state, sizeof state);
    move_body(s, body, state.pose.position[0], state.pose.position[1], z);
}

TEST(nothing_is_uploaded_at_rest_though_the_wind_blows)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
    epi_kind_desc grass = EPI_KIND_DEFAULTS;
    grass.sway = 1;
    g_free(add_heaps(&s, add_kind(&s, card(&s, 0.2f, 0.2f, &unlit_white), &grass), 5, 20));
    s.scene.wind.strength = 1;
    take_picture(&s);
    assert_true(s.stats.uploaded_bytes > 500 * sizeof(epi_record));

    epi_begin_step(s.world, 1 / 60.0f);
    s.scene.seconds = 3;
    s.scene.frame.alpha = 0.3f;
    take_picture(&s);
    assert_int_equal(s.stats.passes, 3);
    assert_int_equal(s.stats.drawn, 500);
    assert_int_equal(s.stats.uploaded_bytes, 0);
}

TEST(a_moving_body_uploads_one_pose_and_none_of_its_decor)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    g_autofree epi_body *bodies = add_heaps(&s, add_kind(&s, card(&s, 0.2f, 0.2f, &unlit_white), NULL), 12, 64);
    take_picture(&s);
    assert_int_equal(s.stats.draw_calls, 1);
    assert_true(s.stats.visibility_bytes < s.stats.drawn / 2);

    epi_begin_step(s.world, 1 / 60.0f);
    for (int i = 0; i < 3; i++)
        shift(&s, bodies[50 * i], 0.01);
    take_picture(&s);
    assert_int_equal(s.stats.pose_bytes, 3 * sizeof(epi_draw_pose));
    assert_int_equal(s.stats.record_bytes + s.stats.model_bytes, 0);
}

TEST(thousands_of_scattered_changes_all_arrive)
{
    enum { SIDE = 80 };
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    g_autofree epi_body *bodies = add_heaps(&s, add_kind(&s, card(&s, 0.1f, 0.1f, &unlit_white), NULL), SIDE, 1);
    take_picture(&s);
    int before = count_pixels(&s, 0);

    // Every third body of the lower half, and a few of the upper, turn their backs.
    epi_begin_step(s.world, 1 / 60.0f);
    int turned = 0;
    for (int i = 0; i < SIDE * SIDE; i += i < SIDE * SIDE / 2 ? 3 : 101, turned++) {
        epi_body_state body;
        epi_read_body(s.world, bodies[i], &body, sizeof body);
        memcpy(body.pose.rotation, (float[]){0, 1, 0, 0}, sizeof body.pose.rotation);
        epi_move_bodies(s.world, &(epi_move){bodies[i], body.pose}, 1);
    }
    take_picture(&s);
    assert_true(turned > 1024);
    assert_near((double)count_pixels(&s, 0) / before, 1 - (double)turned / (SIDE * SIDE), 0.01);
}

static struct {
    PFNGLCOPYBUFFERSUBDATAPROC copy;
    PFNGLMAPBUFFERRANGEPROC map;
    int copies, maps, waits;
} spy;

static void count_copy(GLenum from, GLenum to, GLintptr from_offset, GLintptr to_offset, GLsizeiptr size)
{
    spy.copies++;
    spy.copy(from, to, from_offset, to_offset, size);
}

// A mapping that keeps any of a buffer may have to wait until the GPU is done with that.
static void *count_map(GLenum target, GLintptr offset, GLsizeiptr size, GLbitfield access)
{
    spy.maps++;
    spy.waits += !(access & GL_MAP_INVALIDATE_BUFFER_BIT);
    return spy.map(target, offset, size, access);
}

static void draw_under_watch(studio *s, const epi_body *bodies, int count, int every)
{
    epi_begin_step(s->world, 1 / 60.0f);
    for (int i = every / 2; i < count; i += every)
        shift(s, bodies[i], 0.01 * every / count);
    spy.copies = spy.maps = spy.waits = 0;
    spy.copy = (PFNGLCOPYBUFFERSUBDATAPROC)eglGetProcAddress("glCopyBufferSubData");
    spy.map = (PFNGLMAPBUFFERRANGEPROC)eglGetProcAddress("glMapBufferRange");
    epoxy_glCopyBufferSubData = count_copy;
    epoxy_glMapBufferRange = count_map;
    take_picture(s);
    epoxy_glCopyBufferSubData = spy.copy;
    epoxy_glMapBufferRange = spy.map;
    assert_in_range(spy.copies, 1, 16);
    assert_in_range(spy.maps, 1, 2);
    assert_int_equal(spy.waits, 0);
}

TEST(one_body_or_a_twentieth_of_16000_take_a_few_calls_and_none_can_wait)
{
    enum { SIDE = 127 };
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    g_autofree epi_body *bodies = add_heaps(&s, add_kind(&s, card(&s, 0.1f, 0.1f, &unlit_white), NULL), SIDE, 1);
    take_picture(&s);
    draw_under_watch(&s, bodies, SIDE * SIDE, SIDE * SIDE);
    assert_int_equal(s.stats.pose_bytes, sizeof(epi_draw_pose));
    draw_under_watch(&s, bodies, SIDE * SIDE, 20);
}

TEST(the_poses_that_lie_between_crowds_of_moving_bodies_are_not_uploaded)
{
    enum { SIDE = 127, CROWDS = 20, APART = 800, MOVING = 20, EVERY = 5 };
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    g_autofree epi_body *bodies = add_heaps(&s, add_kind(&s, card(&s, 0.1f, 0.1f, &unlit_white), NULL), SIDE, 1);
    take_picture(&s);
    epi_begin_step(s.world, 1 / 60.0f);
    for (int i = 0; i < CROWDS * MOVING; i++)
        shift(&s, bodies[i / MOVING * APART + i % MOVING * EVERY], 0.01);
    take_picture(&s);
    assert_in_range(s.stats.pose_bytes / sizeof(epi_draw_pose), CROWDS * MOVING, CROWDS * MOVING * EVERY);
}

TEST(adding_decor_uploads_only_that_even_as_the_tables_grow)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    epi_kind kind = add_kind(&s, card(&s, 0.3f, 0.3f, &unlit_white), NULL);
    add_decor(&s, decor_at(kind, add_body(&s, 4.9, 4.9, 0), 0, 0, 0));
    take_picture(&s);
    for (int round = 0; round < 6; round++) {
        g_free(add_heaps(&s, kind, 3, 64));
        take_picture(&s);
        assert_in_range(s.stats.record_bytes, 9 * 64 * sizeof(epi_record), 2 * 9 * 64 * sizeof(epi_record));
        assert_int_equal(pixel_of(&s, 4.9, 4.9, 0)[0], 255);
    }
}

TEST(decor_that_changes_body_follows_the_new_one)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    epi_body first = add_body(&s, 0, 0, 0), second = add_body(&s, 1, 1, 1);
    epi_decor decor = add_decor(&s, decor_at(add_kind(&s, card(&s, 1, 1, &unlit_white), NULL), first, 0, 0, 0));
    take_picture(&s);
    epi_attach(s.world, &decor, 1, second);
    move_body(&s, first, -3, 0, 0);
    move_body(&s, second, 4, 1, 1);
    take_picture(&s);
    assert_int_equal(pixel_of(&s, 3, 0, 0)[0], 255);
    assert_int_equal(pixel_of(&s, -3, 0, 0)[0], 0);
}

TEST(kinds_that_share_a_mesh_upload_it_once)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    const epi_mesh *mesh = card(&s, 1, 1, &unlit_white);
    for (int i = 0; i < 5; i++)
        add_kind(&s, mesh, NULL);
    take_picture(&s);
    assert_int_equal(s.stats.model_bytes, 4 * sizeof(epi_vertex) + 6 * sizeof(uint32_t));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_uploaded_at_rest_though_the_wind_blows),
        cmocka_unit_test(a_moving_body_uploads_one_pose_and_none_of_its_decor),
        cmocka_unit_test(thousands_of_scattered_changes_all_arrive),
        cmocka_unit_test(one_body_or_a_twentieth_of_16000_take_a_few_calls_and_none_can_wait),
        cmocka_unit_test(the_poses_that_lie_between_crowds_of_moving_bodies_are_not_uploaded),
        cmocka_unit_test(adding_decor_uploads_only_that_even_as_the_tables_grow),
        cmocka_unit_test(decor_that_changes_body_follows_the_new_one),
        cmocka_unit_test(kinds_that_share_a_mesh_upload_it_once),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
