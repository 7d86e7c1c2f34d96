// Scripts: what is accepted, when it runs, and what a bad one is told.
#include "sim/scene.h"

static scene crates(void)
{
    scene s = new_scene();
    CHOOSE(&s, add_box(&s, EPI_NONE, "Crate", "dynamic", (vec){0}, (vec){1, 1, 1}), BREAK, "cut");
    add_box(&s, EPI_NONE, "Twin", "dynamic", (vec){3, 0, 0}, (vec){1, 1, 1});
    add_box(&s, EPI_NONE, "Twin", "dynamic", (vec){6, 0, 0}, (vec){1, 1, 1});
    start(&s);
    return s;
}

// Runs two steps of a script that has ' for ".
static bool play(scene *s, const char *quoted, size_t length, epi_error *error)
{
    g_autofree char *text = g_memdup2(quoted, length + 1);
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    sim_script *script = sim_script_parse(text, length, "plan.json", error);
    bool good = script && sim_script_run_due(script, s->sim, error);
    for (int i = 0; good && i < 2; i++) {
        sim_step(s->sim);
        good = sim_script_run_due(script, s->sim, error);
    }
    sim_script_free(script);
    return good;
}

TEST(actions_run_by_step_and_then_in_file_order_however_the_file_was_saved)
{
    const char *plain = "[{'step': 2, 'do': 'remove', 'body': 'Crate/1/0', 'note': 'last'},\r\n"
                        " {'step': 3, 'do': 'remove', 'body': 'Crate/0'},\r\n"
                        " {'step': 1.0, 'do': ' Break ', 'body': 0},\r\n"
                        " {'step': 1, 'do': 'break', 'body': 'Crate/1'}]\r\n";
    const char *encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    for (int i = 0; i < 4; i++) {
        g_autofree char *marked = g_strconcat(i < 3 ? "\xef\xbb\xbf" : "", plain, NULL);
        gsize length;
        g_autofree char *text = g_convert(marked, -1, encodings[i % 3], "UTF-8", NULL, &length, NULL);
        g_auto(scene) s = crates();
        epi_error error;
        assert_true(play(&s, text, length, &error));
        assert_true(has_body(&s, "Crate/0") && has_body(&s, "Crate/1/1") && !has_body(&s, "Crate/1/0"));
    }
}

TEST(a_bad_script_is_told_the_file_the_place_and_the_cure)
{
    const char *cases[][2] = {
        {"", "line 1"},
        {"[{'step': 0,\n 'do': }]", "line 2, column 8"},
        {"{}", "put the actions between [ and ]"},
        {"[3]", "action 0: it is not an object"},
        {"[{'do': 'break', 'body': 0}]", "action 0: \"step\" is missing"},
        {"[{'step': -1, 'do': 'break', 'body': 0}]", "\"step\" is -1"},
        {"[{'step': 0.5, 'do': 'break', 'body': 0}]", "a whole number"},
        {"[{'step': 9, 'do': 'kick'}]", "\"do\" is \"kick\"; use push, cut, break, remove, shoot, blast or clear"},
        {"[{'step': 0, 'do': 'break', 'body': true}]", "a body's name or id"},
        {"[{'step': 0, 'do': 'push', 'body': 0, 'impulse': 3}]", "three numbers"},
        {"[{'step': 0, 'do': 'push', 'body': 0, 'impulse': [1e39, 0, 0]}]", "within 1e30"},
        {"[{'step': 0, 'do': 'push', 'body': 0, 'impulse': [1, 0, 0], 'At': 1}]", "no key \"At\""},
        {"[{'step': 0, 'do': 'cut', 'body': 0, 'at': [0, 0, 0], 'normal': [0, 0, 0]}]", "not zero"},
        {"[{'step': 0, 'do': 'blast', 'at': [0, 0, 0], 'radius': 0, 'impulse': 1}]", "above 0"},
        {"[{'step': 0, 'do': 'shoot', 'from': [0, 0, 0], 'direction': [1, 0, 0], 'impulse': -1}]", "from 0"},
        {"[{'step': 0, 'do': 'break', 'body': 'Twin'}]", "use one of their ids: 1, 2"},
        {"[{'step': 0, 'do': 'break', 'body': 'crate\\u001b'}]", "\"crate\\u001b\" at step 0; there are \"Crate\" (0)"},
        {"[{'step': 0, 'do': 'break', 'body': 7}]", "no body has the id 7"},
        {"[{'step': 0, 'do': 'break', 'body': 0}, {'step': 1, 'do': 'break', 'body': 'Crate'}]",
         "action 1: no body is named \"Crate\" at step 1, since it broke; its pieces are \"Crate/0\" (3)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(scene) s = crates();
        epi_error error;
        assert_false(play(&s, cases[i][0], strlen(cases[i][0]), &error));
        if (!g_str_has_prefix(error.message, "plan.json: ") || !strstr(error.message, cases[i][1]))
            fail_msg("%s\ngave: %s", cases[i][0], error.message);
    }
}

TEST(a_script_that_cannot_be_read_is_named)
{
    const char *cases[][2] = {{"/no/such.json", "No such file"}, {"/", "Is a directory"}, {"/dev/zero", "16 MiB"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        epi_error error;
        assert_null(sim_script_read(cases[i][0], &error));
        assert_true(g_str_has_prefix(error.message, cases[i][0]) && strstr(error.message, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(actions_run_by_step_and_then_in_file_order_however_the_file_was_saved),
        cmocka_unit_test(a_bad_script_is_told_the_file_the_place_and_the_cure),
        cmocka_unit_test(a_script_that_cannot_be_read_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
