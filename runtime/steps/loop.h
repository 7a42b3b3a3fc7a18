/* Runs steps until their work is done, has failed and been undone, or has to go on in another process. */
#pragma once

#include "aws/client.h"
#include "step.h"
#include "steps/schedule.h"

/* What the loop is to run. Each function gets the subject, and all but `step` are optional. */
struct work {
    void *subject;
    struct progress (*step)(void *subject);
    /* Takes back what `step` has under way when it fails, times out or is cancelled. */
    struct progress (*undo)(void *subject);
    /* Whether `step` can have anything under way. If not, a failure is not undone. */
    bool (*has_begun)(void *subject);
    /* ERROR_CANCELLED once the work is no longer wanted. An answer younger than `max_age` will do. */
    const struct error *(*cancellation)(void *subject, millis max_age);
    /* Whether failing costs so much that an outage is sat out even before any wait. */
    bool (*is_patient)(void *subject);
    /* Passes loop_save's result to another process. Needed only if the schedule has a hand-over. */
    const struct error *(*hand_over)(void *subject);
    /* Delivers what run_notify is given. */
    void (*notify)(void *subject, const char *headline, const char *text);
};

struct loop {
    struct run run; /* first, so that the run_ functions find the loop */
    struct aws aws;
    const char *name; /* begins each line of the log */
    struct schedule schedule;
    struct work work;
    bool is_known_to_be_wanted; /* `cancellation` has been asked since the last pause */

    /* What the current step has asked for. */
    struct {
        millis limit; /* 0 for none */
        bool outlasts_denials;
    } step;

    /* Carried between steps, with run.failure and aws.has_written. See saved_state.h. */
    long polls;
    long unsure_writes;
    millis outage_began; /* 0 while AWS answers */
    cJSON *denials;      /* when each operation was first denied */
    const char *waiting_for;
    cJSON *warnings;
    const cJSON *state;
    struct loaded_struct *loaded;
};

struct outcome {
    bool was_handed_over;
    const struct error *failure;    /* NULL for a success */
    const struct error *undo_error; /* why undoing did not finish */
};

/* The caller fills in `aws`, `name`, `schedule` and `work`. `saved` is from loop_save, or NULL to begin. */
struct outcome loop_run(struct loop *loop, const cJSON *saved);

static inline struct loop *loop_of(const struct run *run)
{
    return (struct loop *)run;
}

static inline millis loop_now(const struct loop *loop)
{
    return loop->aws.platform->now();
}

static inline bool loop_keeps_time_to_undo(const struct loop *loop)
{
    return loop->work.undo && !loop->run.failure;
}

/* When the current step's wait is given up. */
static inline millis loop_step_deadline(const struct loop *loop)
{
    millis deadline = loop->schedule.undo_ends;
    if (loop_keeps_time_to_undo(loop))
        deadline = loop->schedule.give_up;
    if (loop->step.limit)
        deadline = millis_min(deadline, loop->step.limit);
    return deadline;
}
