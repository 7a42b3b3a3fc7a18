#include "steps/loop.h"

#include "base/arena.h"
#include "base/log.h"
#include "steps/saved_state.h"

enum {
    MOST_UNSURE_WRITES = 8,
    MOST_STEPS_WITHOUT_PAUSE = 12,
    SECONDS_FOR_A_DENIAL_TO_PASS = 10
};
#define CANCEL_CHECK_INTERVAL SECONDS(30)

/* Undoing is never cancelled: it is what follows a cancel. */
static const struct error *cancellation(struct loop *loop, millis max_age)
{
    if (!loop->work.cancellation || loop->run.failure)
        return NULL;
    return loop->work.cancellation(loop->work.subject, max_age);
}

static const struct error *before_write(void *context)
{
    struct loop *loop = context;
    if (loop->is_known_to_be_wanted)
        return NULL;
    const struct error *cancel = cancellation(loop, 0);
    loop->is_known_to_be_wanted = !cancel;
    return cancel;
}

/* A cancel can overtake work that pauses, so it is asked about again before the next write. */
static void after_pause(void *context)
{
    struct loop *loop = context;
    loop->is_known_to_be_wanted = false;
}

static bool may_denial_pass(void *context, const char *operation)
{
    struct loop *loop = context;
    if (!loop->step.outlasts_denials)
        return false;
    long first_denied = json_int(loop->denials, operation);
    bool may_pass = run_may_wait(&loop->run, &first_denied, SECONDS_FOR_A_DENIAL_TO_PASS);
    json_set_int(loop->denials, operation, first_denied);
    return may_pass;
}

static struct progress take_step(struct loop *loop)
{
    const struct schedule *schedule = &loop->schedule;
    loop->step.limit = 0;
    loop->step.outlasts_denials = false;
    loop->aws.deadline = schedule->calls_end;
    /* A call that hangs must leave most of the time that is kept back for undoing. */
    if (loop_keeps_time_to_undo(loop))
        loop->aws.deadline = millis_min(schedule->calls_end,
                                        schedule->give_up + (schedule->undo_ends - schedule->give_up) / 4);

    if (!loop->run.failure)
        return loop->work.step(loop->work.subject);
    if (!loop->work.undo)
        return done();
    return loop->work.undo(loop->work.subject);
}

static bool is_out_of_time(const struct loop *loop)
{
    return loop_now(loop) >= loop_step_deadline(loop);
}

static const char *duration(millis span)
{
    if (span < MINUTES(2))
        return text_count(span / 1000, "second");
    return text_count((span + SECONDS(30)) / MINUTES(1), "minute");
}

static const char *timed_out(const struct loop *loop)
{
    millis now = loop_now(loop);
    const char *message =
        text_format("Timed out after %s, waiting for %s.", duration(now - loop->schedule.started),
                    text_or(loop->waiting_for, "AWS to show a change"));
    if (loop->schedule.is_cut_short && now >= loop->schedule.give_up)
        return text_format("%s A longer timeout on the provider function would allow a longer wait.",
                           message);
    return message;
}

static bool goes_on(struct progress progress)
{
    return progress.kind == PROGRESS_WAITING || progress.kind == PROGRESS_CHANGED;
}

/* Turns a wait that must not go on into a failure. */
static struct progress limit_wait(struct loop *loop, struct progress progress)
{
    if (progress.waiting_for && !text_equal(progress.waiting_for, loop->waiting_for)) {
        loop->waiting_for = progress.waiting_for;
        run_note(&loop->run, "Waiting for %s", loop->waiting_for);
    }
    if (is_out_of_time(loop))
        return failed(error_new("%s", timed_out(loop)));
    if (progress.kind == PROGRESS_CHANGED)
        return progress;
    const struct error *cancel = cancellation(loop, CANCEL_CHECK_INTERVAL);
    if (cancel)
        return failed(cancel);
    return progress;
}

static bool is_worth_sitting_out(const struct loop *loop, const struct error *outage)
{
    if (*loop->waiting_for || outage->is_throttling)
        return true;
    return loop->work.is_patient && loop->work.is_patient(loop->work.subject);
}

static struct progress after_outage(struct loop *loop, const struct error *outage, bool is_first_step)
{
    if (*loop->waiting_for && is_out_of_time(loop))
        return failed(error_explain(outage, "%s", timed_out(loop)));
    if (is_worth_sitting_out(loop, outage)) {
        if (!loop->outage_began)
            loop->outage_began = loop_now(loop);
        if (loop_now(loop) - loop->outage_began < loop->schedule.longest_outage) {
            log_line(LOG_WARN, "%s: Still waiting, though %s", loop->name, outage->message);
            return again("%s", text_or(loop->waiting_for, "AWS to answer"));
        }
    }
    /* This process ran out of time under the call, and the next one has time for it. */
    if (!is_first_step && loop_now(loop) >= loop->schedule.hand_over)
        return again("AWS to answer (%s)", outage->message);
    return failed(outage);
}

static struct progress after_unsure_write(struct loop *loop, const struct error *error)
{
    if (loop->unsure_writes++ >= MOST_UNSURE_WRITES || is_out_of_time(loop))
        return failed(error);
    log_line(LOG_WARN, "%s: Looking again after: %s", loop->name, error->message);
    return again("the outcome of a call (%s)", error->message);
}

/* Sees through the failures that only call for another look. */
static struct progress reconsider(struct loop *loop, struct progress progress, bool is_first_step)
{
    if (error_has_kind(progress.error, ERROR_UNAVAILABLE))
        return after_outage(loop, progress.error, is_first_step);
    loop->outage_began = 0;
    if (error_has_kind(progress.error, ERROR_UNCERTAIN))
        return after_unsure_write(loop, progress.error);
    if (error_has_kind(progress.error, ERROR_DENIED_FOR_NOW))
        return again("AWS to allow a call that it has denied (%s)", progress.error->code);
    if (error_has_kind(progress.error, ERROR_NOT_SHOWN_YET))
        return again("AWS to show a recent change (%s)", progress.error->message);
    return progress;
}

static void pause_before_poll(struct loop *loop, struct progress progress)
{
    millis until = millis_min(loop_step_deadline(loop), loop->schedule.hand_over);
    millis pause = progress.pause_millis;
    if (!pause)
        pause = poll_pause(loop->polls++);
    pause = millis_min(pause, until - loop_now(loop));
    if (pause > 0)
        loop->aws.platform->sleep(pause);
    after_pause(loop);
}

static bool should_undo(const struct loop *loop)
{
    if (!loop_keeps_time_to_undo(loop))
        return false;
    return !loop->work.has_begun || loop->work.has_begun(loop->work.subject);
}

static void begin_undo(struct loop *loop, const struct error *failure)
{
    log_line(LOG_WARN, "%s: %s", loop->name, failure->message);
    loop->run.failure = failure;
    loop->polls = 0;
    loop->unsure_writes = 0;
    loop->outage_began = 0;
}

/* Runs the next step and any pause after it. Returns how the work ended, or that it goes on. */
static struct progress advance(struct loop *loop, bool is_first_step, int *steps_without_pause)
{
    struct progress progress = reconsider(loop, take_step(loop), is_first_step);
    if (goes_on(progress))
        progress = limit_wait(loop, progress);
    if (progress.kind == PROGRESS_FAILED && should_undo(loop)) {
        begin_undo(loop, progress.error);
        return advance(loop, false, steps_without_pause);
    }

    if (progress.kind == PROGRESS_WAITING) {
        *steps_without_pause = 0;
        pause_before_poll(loop, progress);
    } else if (progress.kind == PROGRESS_CHANGED) {
        /* A step that keeps asking for another look is slowed down to the pace of a wait. */
        if (++*steps_without_pause > MOST_STEPS_WITHOUT_PAUSE)
            pause_before_poll(loop, progress);
        else
            loop->polls = 0;
    }
    return progress;
}

/* `error` is that of the last step, which may have been one of undoing. */
static struct outcome ending(const struct loop *loop, const struct error *error)
{
    if (loop->run.failure)
        return (struct outcome){.failure = loop->run.failure, .undo_error = error};
    return (struct outcome){.failure = error};
}

static struct outcome hand_over(struct loop *loop)
{
    const struct error *refusal = loop->work.hand_over(loop->work.subject);
    if (!refusal) {
        run_note(&loop->run, "Handed over to invocation %d", loop->schedule.hop + 2);
        return (struct outcome){.was_handed_over = true};
    }
    refusal = error_explain(refusal, "The wait for %s could not go on in a new invocation.",
                            text_or(loop->waiting_for, "AWS"));
    if (!should_undo(loop))
        return ending(loop, refusal);

    /* One step of undoing is all that there is time for. */
    begin_undo(loop, refusal);
    return ending(loop, take_step(loop).error);
}

struct outcome loop_run(struct loop *loop, const cJSON *saved)
{
    loop->run.aws = &loop->aws;
    loop->aws.hooks = (struct aws_hooks){loop, before_write, after_pause, may_denial_pass};
    loop_restore(loop, saved);

    int steps_without_pause = 0;
    struct arena_mark mark = arena_mark();
    for (bool is_first_step = true;; is_first_step = false) {
        struct progress progress = advance(loop, is_first_step, &steps_without_pause);
        if (!goes_on(progress))
            return ending(loop, progress.error);
        if (loop_now(loop) >= loop->schedule.hand_over)
            return hand_over(loop);
        loop_restore(loop, cJSON_Parse(arena_release_except(mark, json_print(loop_save(loop)))));
    }
}
