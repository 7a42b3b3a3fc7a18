#include "bluegreen/deploy/pace.h"

#include "numbers.h"
#include "state.h"

enum {
    SECONDS_BETWEEN_LOOKS =
        16, /* a task that stops, an alarm or somebody's stop is noticed within this time */
    SECONDS_FOR_A_PLAIN_SHIFT =
        2, /* after that, a look finds the canary, hook or approval that holds it up */
};

/* Pauses, in milliseconds. */
enum {
    WHILE_TASKS_START = 5000,
    WHILE_TASKS_BOOT = 2000, /* they all run, and the health check that lets traffic move may pass any time */
    SHORTEST_WHEN_DUE = 250,
    LONGEST_WHEN_DUE = 5000,
};

struct pace_state {
    long next_look_at;
    const char *waiting_for;
    const char *stage; /* of the new task set at the last glance: its status and its stability */
    bool all_tasks_run;
    long expected_at; /* when the wait should end; 0 until the new tasks are ready */
};

static struct pace_state *pace_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("nextLookAt", struct pace_state, next_look_at),
        SAVED("waitingFor", struct pace_state, waiting_for),
        SAVED("stage", struct pace_state, stage),
        SAVED("allTasksRun", struct pace_state, all_tasks_run),
        SAVED("expectedAt", struct pace_state, expected_at),
        {0},
    };
    return run_state(run, (struct saved_struct){"pace", sizeof(struct pace_state), fields});
}

bool pace_is_look_due(struct run *run)
{
    return run_now(run) >= pace_state(run)->next_look_at;
}

bool pace_is_slowest(struct run *run)
{
    return run_now(run) < pace_state(run)->expected_at;
}

void pace_note_glance(struct run *run, const cJSON *task_set)
{
    struct pace_state *pace = pace_state(run);
    const char *status = json_text(task_set, "status");
    const char *stage = text_format("%s %s", status, json_text(task_set, "stabilityStatus"));
    bool is_ready = text_equal(status, "PRIMARY") || json_is(task_set, "stabilityStatus", "STEADY_STATE");
    if (is_ready && !text_equal(stage, pace->stage)) {
        pace->expected_at = run_now(run);
        pace->next_look_at = smaller_of(pace->next_look_at, run_now(run) + SECONDS_FOR_A_PLAIN_SHIFT);
    }
    pace->stage = stage;
    pace->all_tasks_run = json_int(task_set, "runningCount") >= json_int(task_set, "computedDesiredCount");

    /* It is ACTIVE until the traffic has moved or gone back. Before and after, only CodeDeploy can tell. */
    if (!text_equal(status, "ACTIVE"))
        pace->next_look_at = 0;
}

void pace_expect(struct run *run, long time)
{
    pace_state(run)->expected_at = time;
}

static long next_pause(const struct pace_state *pace, long now)
{
    if (!pace->expected_at && pace->all_tasks_run)
        return WHILE_TASKS_BOOT;
    if (!pace->expected_at)
        return WHILE_TASKS_START;
    if (now < pace->expected_at)
        return 1000 * (pace->expected_at - now);
    /* What is overdue may be held up by a hook or an approval, so the pause is a quarter of the delay. */
    long overdue = 1000 * (now - pace->expected_at);
    return smaller_of(larger_of(overdue / 4, SHORTEST_WHEN_DUE), LONGEST_WHEN_DUE);
}

struct progress pace_after_look(struct run *run, const char *waiting_for)
{
    struct pace_state *pace = pace_state(run);
    pace->next_look_at = run_now(run) + SECONDS_BETWEEN_LOOKS;
    pace->waiting_for = waiting_for;
    return pace_after_glance(run);
}

struct progress pace_after_glance(struct run *run)
{
    const struct pace_state *pace = pace_state(run);
    long now = run_now(run);
    long pause = smaller_of(next_pause(pace, now), 1000 * (pace->next_look_at - now));
    return with_pause_millis(again("%s", pace->waiting_for), pause);
}

const char *pace_waiting_for(struct run *run)
{
    return pace_state(run)->waiting_for;
}
