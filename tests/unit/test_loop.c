/* The step loop, saved state and phases, with no event and no stack. */
#include "phases.h"
#include "script.h"
#include "state.h"
#include "steps/saved_state.h"
#include "suite.h"

enum strength {
    WEAK,
    STRONG
};

struct tea {
    const char *visited; /* a letter for each phase that ran, and a capital for each undo */
    long polls;
    bool is_hot;
    enum strength strength;
    cJSON *cups;
    const cJSON *pot;
};

static struct loop loop;
static const struct phase_table *table;
static const char *fails_in;

static struct tea *tea_state(void)
{
    static const char *const strengths[] = {"weak", "strong", NULL};
    static const struct saved_field fields[] = {
        SAVED("visited", struct tea, visited),
        SAVED("polls", struct tea, polls),
        SAVED("hot", struct tea, is_hot),
        SAVED_ENUM("strength", struct tea, strength, strengths),
        SAVED("cups", struct tea, cups),
        SAVED("pot", struct tea, pot),
        {0},
    };
    return run_state(&loop.run, (struct saved_struct){"tea", sizeof(struct tea), fields});
}

static struct progress visit(const char *letter)
{
    tea_state()->visited = text_format("%s%s", tea_state()->visited, letter);
    if (text_equal(letter, fails_in))
        return failed(error_new("It broke."));
    return done();
}

static struct progress visit_twice(const char *letter)
{
    struct progress progress = visit(letter);
    if (is_done(progress) && tea_state()->polls++ % 2 == 0)
        return again("the kettle");
    return progress;
}

#define PHASE(name, body)                                              \
    static struct progress name(void *subject __attribute__((unused))) \
    {                                                                  \
        return body;                                                   \
    }
PHASE(fill, visit("f"))
PHASE(boil, visit_twice("b"))
PHASE(sweeten, visit("s"))
PHASE(infuse, visit_twice("i"))
PHASE(pour, visit("p"))
PHASE(empty_kettle, visit_twice("F"))
PHASE(remove_leaves, visit("I"))
PHASE(wipe_table, visit("P"))
PHASE(run_table, phases_run(&loop.run, table, NULL))
PHASE(undo_table, phases_undo(&loop.run, table, NULL))

static bool never(const void *subject __attribute__((unused)))
{
    return false;
}

static const struct phase tea_phases[] = {
    {"fill", fill, .undo = empty_kettle},
    {"boil", boil, .starts_over = true},
    {"sweeten", sweeten, .only_if = never},
    {"infuse", infuse, .undo = remove_leaves},
    {"pour", pour, .undo = wipe_table, .commits = true},
    {0},
};

static struct outcome run_alone(struct progress (*step)(void *), const cJSON *saved)
{
    static const struct phase_table tea_table = {"tea-phase", tea_phases};
    table = &tea_table;
    millis end = script_clock + MINUTES(1);
    loop = (struct loop){
        .aws = aws_from_environment(&scripted_platform, "", ""),
        .name = "Tea",
        .schedule =
            {.started = script_clock, .give_up = end, .undo_ends = end, .calls_end = end, .hand_over = NEVER},
        .work = {.step = step, .undo = undo_table},
    };
    return loop_run(&loop, saved);
}

TEST(a_step_resumes_in_its_phase_unless_that_starts_over)
{
    fails_in = NULL;
    capture_log();
    assert_null(run_alone(run_table, NULL).failure);
    assert_string_equal(tea_state()->visited, "fbfbiip");

    const char *log = captured_log();
    assert_contains(log, "Tea: Phase infuse");
    assert_lacks(log, "Phase sweeten");
    assert_lacks(strstr(log, "Phase fill") + 1, "Phase fill");
}

TEST(a_finished_table_stays_finished)
{
    fails_in = NULL;
    assert_null(run_alone(run_table, NULL).failure);
    assert_null(run_alone(run_table, loop_save(&loop)).failure);
    assert_string_equal(tea_state()->visited, "fbfbiip");
}

TEST(a_failure_is_undone_from_the_bottom_up_and_each_undo_finishes_once)
{
    fails_in = "b";
    assert_error(run_alone(run_table, NULL).failure, ERROR_FINAL, "It broke.");
    assert_string_equal(tea_state()->visited, "fbIFF");
}

TEST(the_phases_above_a_commit_are_not_undone)
{
    fails_in = "p";
    assert_non_null(run_alone(run_table, NULL).failure);
    assert_string_equal(tea_state()->visited, "fbfbiipP");
}

static struct progress make_tea(void *subject __attribute__((unused)))
{
    struct tea *tea = tea_state();
    if (tea->is_hot)
        return done();
    *tea = (struct tea){"x", 3, true, STRONG, tea->cups, json("{'size':2}")};
    json_push_text(tea->cups, "blue");
    return again("the next step");
}

TEST(every_kind_of_field_lasts_from_one_step_to_the_next)
{
    assert_null(run_alone(make_tea, json("{'State':{'other':{'kept':1}}}")).failure);
    assert_json(json_get(loop_save(&loop), "State"),
                "{'other':{'kept':1},'tea':{'visited':'x','polls':3,'hot':true,'strength':'strong',"
                "'cups':['blue'],'pot':{'size':2}}}");
}

TEST(a_saved_field_of_the_wrong_kind_reads_as_its_starting_value)
{
    loop_restore(&loop, json("{'State':{'tea':{'visited':7,'strength':'stewed','cups':'blue'}}}"));
    assert_string_equal(tea_state()->visited, "");
    assert_int_equal(tea_state()->strength, WEAK);
    assert_json(tea_state()->cups, "[]");
}
