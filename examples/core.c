// The core alone: moss on a trunk that moves and then breaks in two. There is no physics and no drawing.
#include <epiphyte/epiphyte.h>

#include <stdio.h>

// A log one metre thick that stands on y = 0 in its own frame.
static epi_body add_log(epi_world *world, double x, double y, float length)
{
    epi_part part = EPI_PART_DEFAULTS;
    part.type = EPI_PART_CYLINDER;
    part.radius = 0.5f;
    part.half_height = part.position[1] = length / 2;
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    desc.pose = (epi_pose){{x, y, 0}, {0, 0, 0, 1}};
    epi_body body = {0};
    if (epi_add_shape(world, &part, 1, &desc.shape) == EPI_OK)
        epi_add_body(world, &desc, &body);
    return body;
}

int main(void)
{
    epi_world *world;
    if (epi_create_world(NULL, &world) != EPI_OK)
        return 1;
    epi_body trunk = add_log(world, 0, 0, 6);

    epi_kind_desc moss = EPI_KIND_DEFAULTS;
    moss.bounds = (epi_box){{-0.1f, 0, -0.1f}, {0.1f, 0.1f, 0.1f}};
    epi_decor_desc tuft = EPI_DECOR_DEFAULTS;
    epi_add_kind(world, &moss, &tuft.kind);

    epi_decor tufts[3];
    for (int i = 0; i < 3; i++) {
        tuft.transform.position[0] = 0.5;
        tuft.transform.position[1] = 1 + 2 * i;
        epi_add_decor(world, &tuft, 1, &tufts[i]);
    }
    epi_attach(world, tufts, 3, trunk);

    // Moving the trunk writes one pose, however much rides it.
    epi_begin_step(world, 1.0f / 60);
    epi_move_bodies(world, &(epi_move){trunk, {{10, 0, 0}, {0, 0, 0, 1}}}, 1);

    // The middle third is blown away, and the top is thrown aside.
    epi_body pieces[2] = {add_log(world, 10, 0, 2), add_log(world, 10, 4, 2)};
    epi_status status = epi_break_body(world, trunk, pieces, 2);
    epi_begin_step(world, 1.0f / 60);
    epi_move_bodies(world, &(epi_move){pieces[1], {{13, 0, 0}, {0, 0, 0, 1}}}, 1);

    for (int i = 0; i < 3; i++) {
        if (epi_read_decor(world, &tufts[i], 1, EPI_SPACE_WORLD, &tuft, sizeof tuft) == EPI_OK)
            printf("Tuft %d rides the %s, at x = %.1f, y = %.1f\n", i, EPI_SAME(tuft.body, pieces[0]) ? "stump" : "top",
                   tuft.transform.position[0], tuft.transform.position[1]);
        else
            printf("Tuft %d had no piece in reach, and is gone\n", i);
    }
    epi_destroy_world(world);
    return status != EPI_OK;
}
