/*
 * Work that may take a long time is written as a step, which is run again and again until it is done.
 *
 * A step looks before it writes, so running it twice is harmless. It never frees, sleeps or retries: it says
 * what it is waiting for, and returns. Only its saved state (see state.h) lasts until the next step, which
 * may run in another process.
 */
#pragma once

#include "aws.h"

/* How old a reply from AWS is assumed to be at most. AWS publishes no bound. */
enum {
    SECONDS_FOR_A_CHANGE_TO_SHOW = 15
};

enum progress_kind {
    PROGRESS_DONE,
    PROGRESS_FAILED,
    PROGRESS_WAITING,
    PROGRESS_CHANGED
};

struct progress {
    enum progress_kind kind;
    const struct error *error;
    const char *waiting_for;
    long pause_millis; /* 0 leaves the pause to the step loop */
};

CHECKED struct progress done(void);
CHECKED struct progress failed(const struct error *error);
/* done(), unless there is an error. */
CHECKED struct progress done_unless(const struct error *error);
/* Runs the step again after a pause. The text completes "waiting for ...", and is logged when it changes. */
CHECKED struct progress again(const char *waiting_for, ...) PRINTF_LIKE(1, 2);
/* If the progress is a wait, its pause is so long. Of several pauses, the longest counts. */
CHECKED struct progress with_pause(struct progress progress, long seconds);
CHECKED struct progress with_pause_millis(struct progress progress, long milliseconds);
/* Runs the step again at once, to look at what has just changed. */
CHECKED struct progress look_again(void);
/* look_again(), unless there is an error. */
CHECKED struct progress look_again_unless(const struct error *error);

static inline bool is_done(struct progress progress)
{
    return progress.kind == PROGRESS_DONE;
}

static inline bool is_waiting(struct progress progress)
{
    return progress.kind == PROGRESS_WAITING;
}

/* One piece of work, from its first step to its last. */
struct run {
    struct aws *aws;
    /* While the work is being undone: why it failed. An undoing step may add to it. */
    const struct error *failure;
};

void run_note(struct run *run, const char *format, ...) PRINTF_LIKE(2, 3);
/* Goes to the log, and to whoever asked for the work, once. */
void run_warn(struct run *run, const char *format, ...) PRINTF_LIKE(2, 3);
/* Tells people at once that the work needs them, and only once for each text. */
void run_notify(struct run *run, const char *headline, const char *text);

/* Seconds since the epoch. */
long run_now(const struct run *run);
/* A stopwatch. `start` is a member of saved state; if it is 0, the stopwatch starts now. */
long run_seconds_since(const struct run *run, long *start);
/* Until waiting is given up. */
long run_seconds_left(const struct run *run);
/* Whether a wait is within its limit, and would still leave time to say why it failed. */
bool run_may_wait(const struct run *run, long *start, long limit_seconds);

/* For the rest of this step, brings the deadline forward to so many minutes after the work began. */
void run_limit_minutes(struct run *run, long minutes);
void run_lift_limit(struct run *run);

/*
 * For the rest of this step, a denied call is not believed at once: it comes back as ERROR_DENIED_FOR_NOW,
 * and the step is run again, for 10 seconds. For work that would otherwise be left unfinished for good.
 */
void run_outlast_denials(struct run *run);
