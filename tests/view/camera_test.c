// The camera's rays, projection, matrices and framing agree with each other.
#include "support/test.h"
#include "view/camera.h"

static camera askew(void)
{
    camera c = CAMERA_DEFAULTS;
    c.eye[0] = 1e8;
    c.eye[1] = 5;
    camera_look_at(&c, (double[]){1e8 + 3, 1, 4});
    return c;
}

TEST(what_it_looks_at_is_in_the_middle_and_up_is_up)
{
    camera c = askew();
    double pixel[2];
    assert_true(camera_project(&c, 200, 100, (double[]){1e8 + 3, 1, 4}, pixel));
    assert_near(pixel[0], 100, 1e-3);
    assert_near(pixel[1], 50, 1e-3);
    assert_true(camera_project(&c, 200, 100, (double[]){1e8 + 3, 2, 4}, pixel) && pixel[1] < 45);
    assert_false(camera_project(&c, 200, 100, (double[]){1e8 - 3, 9, -4}, pixel));
}

TEST(a_point_on_a_pixels_ray_lands_on_that_pixel)
{
    camera c = askew();
    float direction[3], view[16], projection[16];
    double point[3], pixel[2], origin[3] = {1e8 + 20, -7, 1};
    camera_ray(&c, 200, 100, 31, 77, direction);
    for (int i = 0; i < 3; i++)
        point[i] = c.eye[i] + 12.0 * direction[i];
    assert_true(camera_project(&c, 200, 100, point, pixel));
    assert_near(pixel[0], 31, 1e-3);
    assert_near(pixel[1], 77, 1e-3);

    camera_matrices(&c, origin, 2, view, projection);
    double seen[3];
    for (int row = 0; row < 3; row++) {
        seen[row] = view[12 + row];
        for (int i = 0; i < 3; i++)
            seen[row] += view[4 * i + row] * (point[i] - origin[i]);
    }
    assert_near(100 + 100 * projection[0] * seen[0] / -seen[2], 31, 1e-3);
    assert_near(50 - 50 * projection[5] * seen[1] / -seen[2], 77, 1e-3);
}

TEST(a_framed_box_of_any_size_is_whole_and_nearly_fills_the_picture)
{
    for (int power = -3; power <= 5; power++) {
        double size = pow(10, power), min[3] = {size, 0, 0}, max[3] = {5 * size, size, 2 * size}, reach = 0;
        camera c = askew();
        double distance = camera_frame(&c, min, max, 2);
        assert_true(c.near < distance / 10 && c.far > distance + 5 * size);
        for (int k = 0; k < 8; k++) {
            double corner[3] = {k & 1 ? max[0] : min[0], k & 2 ? max[1] : min[1], k & 4 ? max[2] : min[2]}, pixel[2];
            require(camera_project(&c, 200, 100, corner, pixel));
            reach = fmax(reach, fmax(fabs(pixel[0] / 100 - 1), fabs(pixel[1] / 50 - 1)));
        }
        assert_true(reach > 0.85 && reach < 1);
    }
}

TEST(it_looks_straight_down_and_no_further)
{
    camera c = CAMERA_DEFAULTS;
    camera_turn(&c, 0, -5);
    float up[3], forward[3];
    camera_axes(&c, NULL, up, forward);
    assert_near(forward[1], -1, 1e-6);
    assert_near(up[2], -1, 1e-6);
}

TEST(with_no_perspective_rays_are_parallel_and_size_does_not_change_with_depth)
{
    camera c = askew();
    c.flat = 20;
    float direction[3], forward[3];
    double from[3], pixel[2];
    camera_axes(&c, NULL, NULL, forward);
    camera_ray(&c, 200, 100, 31, 77, direction);
    camera_ray_origin(&c, 200, 100, 31, 77, from);
    for (int i = 0; i < 3; i++)
        assert_near(direction[i], forward[i], 1e-6);
    for (int depth = 1; depth < 200; depth *= 10) {
        const double point[3] = {from[0] + (double)depth * forward[0], from[1] + (double)depth * forward[1],
                                 from[2] + (double)depth * forward[2]};
        assert_true(camera_project(&c, 200, 100, point, pixel));
        assert_near(pixel[0], 31, 1e-3);
        assert_near(pixel[1], 77, 1e-3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_it_looks_at_is_in_the_middle_and_up_is_up),
        cmocka_unit_test(a_point_on_a_pixels_ray_lands_on_that_pixel),
        cmocka_unit_test(a_framed_box_of_any_size_is_whole_and_nearly_fills_the_picture),
        cmocka_unit_test(it_looks_straight_down_and_no_further),
        cmocka_unit_test(with_no_perspective_rays_are_parallel_and_size_does_not_change_with_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
