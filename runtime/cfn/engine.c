#include "cfn/engine.h"

#include "base/arena.h"
#include "base/log.h"
#include "cfn/catalogue.h"
#include "cfn/hand_over.h"
#include "cfn/stack_watch.h"
#include "cfn/validation.h"

enum {
    MOST_UNSURE_WRITES = 8,
    MOST_STEPS_WITHOUT_PAUSE = 12
};
#define STACK_CHECK_INTERVAL SECONDS(30)

static const struct error *before_write(void *context)
{
    struct run *run = context;
    const struct error *cancel =
        run->step_may_write || run->request.failure ? NULL : stack_watch_check(run, 0);
    run->step_may_write = !cancel;
    return cancel;
}

/* A rollback can overtake a request that backs off, so the stack is looked at again before a write. */
static void after_pause(void *context)
{
    struct run *run = context;
    run->step_may_write = false;
}

static bool can_undo(const struct run *run)
{
    return run->type->undo && !run->request.failure && run->request.type != REQUEST_DELETE;
}

static struct progress take_step(struct run *run)
{
    const struct schedule *schedule = &run->schedule;
    /* A call that hangs must leave most of the time that is kept back for undoing. */
    millis forward_calls_end = schedule->give_up + (schedule->undo_ends - schedule->give_up) / 4;
    run->step_deadline = can_undo(run) ? schedule->give_up : schedule->undo_ends;
    run->aws.deadline =
        can_undo(run) ? millis_min(schedule->calls_end, forward_calls_end) : schedule->calls_end;

    const struct error *error = stack_watch_begin(run);
    if (error)
        return failed(error);
    if (run->request.failure)
        return run->type->undo ? run->type->undo(&run->request) : done();
    if (run->request.type != REQUEST_DELETE)
        return run->type->apply(&run->request);
    if (run->stack_mood != STACK_NOT_WAITING)
        return run->type->remove(&run->request);
    request_note(&run->request, "Nothing is deleted: the event is older than the stack's last update, so "
                                "what it names may be a successor's");
    return done();
}

static const char *duration(millis span)
{
    return span < MINUTES(2) ? text_count(span / 1000, "second")
                             : text_count((span + SECONDS(30)) / MINUTES(1), "minute");
}

static const char *timed_out(const struct run *run)
{
    millis now = run_now(run);
    bool ran_out = run->schedule.is_cut_short && now >= run->schedule.give_up;
    return text_format("Timed out after %s, waiting for %s.%s", duration(now - run->schedule.started),
                       text_or(run->waiting_for, "AWS to show a change"),
                       ran_out ? " A longer timeout on the provider function would allow a longer wait."
                               : "");
}

/* Turns a wait that must not go on into a failure. */
static struct progress limit_wait(struct run *run, struct progress progress)
{
    if (progress.waiting_for && !text_equal(progress.waiting_for, run->waiting_for)) {
        run->waiting_for = progress.waiting_for;
        request_note(&run->request, "Waiting for %s", run->waiting_for);
    }
    if (run_now(run) >= run->step_deadline)
        return failed(error_new("%s", timed_out(run)));
    if (progress.kind == PROGRESS_CHANGED || run->request.failure)
        return progress;
    const struct error *cancel = stack_watch_check(run, STACK_CHECK_INTERVAL);
    return cancel ? failed(cancel) : progress;
}

/* An outage is sat out for a while in a wait, and wherever a failure could get the stack stuck. */
static bool may_sit_out(struct run *run, const struct error *outage)
{
    const struct request *req = &run->request;
    bool may_be_rollback =
        req->is_rollback || (req->type == REQUEST_UPDATE && run->stack_mood == STACK_UNREAD);
    if (!*run->waiting_for && !may_be_rollback && req->type != REQUEST_DELETE && !outage->is_throttling)
        return false;
    if (!run->outage_began)
        run->outage_began = run_now(run);
    return run_now(run) - run->outage_began < run->schedule.longest_outage;
}

/* Sees through failures that only call for another look. */
static struct progress reconsider(struct run *run, struct progress progress, bool first_of_invocation)
{
    if (!error_has_kind(progress.error, ERROR_UNAVAILABLE))
        run->outage_began = 0;
    if (error_has_kind(progress.error, ERROR_UNCERTAIN) && run->unsure_writes++ < MOST_UNSURE_WRITES &&
        run_now(run) < run->step_deadline) {
        log_line(LOG_WARN, "%s: Looking again after: %s", run->request.logical_id, progress.error->message);
        return again("the outcome of a call (%s)", progress.error->message);
    }
    if (!error_has_kind(progress.error, ERROR_UNAVAILABLE))
        return progress;
    if (*run->waiting_for && run_now(run) >= run->step_deadline)
        return failed(error_explain(progress.error, "%s", timed_out(run)));
    if (may_sit_out(run, progress.error)) {
        log_line(LOG_WARN, "%s: Still waiting, though %s", run->request.logical_id, progress.error->message);
        return again("%s", text_or(run->waiting_for, "AWS to answer"));
    }
    /* The invocation ran out under the call, and the next has time for it. */
    if (!first_of_invocation && run_now(run) >= run->schedule.hand_over)
        return again("AWS to answer (%s)", progress.error->message);
    return progress;
}

static void pause_before_poll(struct run *run)
{
    millis until = millis_min(run->step_deadline, run->schedule.hand_over);
    millis pause = millis_min(poll_pause(run->polls++), until - run_now(run));
    if (pause > 0)
        run->aws.platform->sleep(pause);
    run->step_may_write = false;
}

static struct verdict succeed(const struct run *run, struct progress progress)
{
    if (run->request.type == REQUEST_DELETE)
        return (struct verdict){.kind = VERDICT_SUCCESS, .id = run->request.id};
    cJSON *data = progress.attributes ? json_copy(progress.attributes) : json_object();
    if (!run->type->is_offline)
        json_set_text(data, "Warnings", json_join(run->warnings, " | "));
    return (struct verdict){
        .kind = VERDICT_SUCCESS, .id = text_or(progress.id, run->request.id), .data = data};
}

static struct verdict fail(struct run *run, const struct error *error)
{
    struct request *req = &run->request;

    struct buffer reason = {0};
    if (req->failure)
        buffer_add(&reason, req->failure->message);
    if (error)
        buffer_add_item(&reason, " Cleaning up did not finish: ", error->message);
    json_each(warning, run->warnings)
        buffer_add_item(&reason, " Warning: ", json_text(warning, ""));
    return verdict_failed(run->event, buffer_text(&reason), run->aws.has_written);
}

static bool should_undo(const struct run *run)
{
    /* A late duplicate has nothing under way, and nor has a request whose first step never ran. */
    return can_undo(run) && run->stack_mood != STACK_NOT_WAITING && run->stack_mood != STACK_UNREAD;
}

static void begin_undo(struct run *run, const struct error *failure)
{
    log_line(LOG_WARN, "%s: %s", run->request.logical_id, failure->message);
    run->request.failure = failure;
    run->polls = 0;
    run->unsure_writes = 0;
    run->outage_began = 0;
}

/* Runs the next step and any pause after it. Returns how the request ended, or that it goes on. */
static struct progress advance(struct run *run, bool first_of_invocation, int *steps_without_pause)
{
    struct progress progress = reconsider(run, take_step(run), first_of_invocation);
    if (progress.kind == PROGRESS_WAITING || progress.kind == PROGRESS_CHANGED)
        progress = limit_wait(run, progress);
    if (progress.kind == PROGRESS_FAILED && should_undo(run)) {
        begin_undo(run, progress.error);
        return advance(run, false, steps_without_pause);
    }

    if (progress.kind == PROGRESS_CHANGED && ++*steps_without_pause <= MOST_STEPS_WITHOUT_PAUSE) {
        run->polls = 0;
    } else if (progress.kind == PROGRESS_WAITING || progress.kind == PROGRESS_CHANGED) {
        pause_before_poll(run);
        if (progress.kind == PROGRESS_WAITING)
            *steps_without_pause = 0;
    }
    return progress;
}

static struct verdict pass_on(struct run *run)
{
    const struct error *refusal = hand_over(run);
    if (!refusal) {
        request_note(&run->request, "Handed over to invocation %d", run->schedule.hop + 2);
        return (struct verdict){.kind = VERDICT_HANDED_OVER};
    }
    refusal = error_explain(refusal, "The wait for %s could not go on in a new invocation.",
                            text_or(run->waiting_for, "AWS"));
    if (!should_undo(run))
        return fail(run, refusal);

    /* One step is all that there is time for. The stack's rollback sees to the rest. */
    begin_undo(run, refusal);
    return fail(run, take_step(run).error);
}

static struct verdict run_steps(struct run *run)
{
    int steps_without_pause = 0;
    struct arena_mark mark = arena_mark();
    for (bool first = true;; first = false) {
        struct progress progress = advance(run, first, &steps_without_pause);
        if (progress.kind == PROGRESS_FAILED || (is_done(progress) && run->request.failure))
            return fail(run, progress.error);
        if (is_done(progress))
            return succeed(run, progress);
        if (run_now(run) >= run->schedule.hand_over)
            return pass_on(run);

        const char *saved = arena_release_except(mark, json_print(run_save(run)));
        const struct error *error = run_restore(run, cJSON_Parse(saved));
        if (error)
            return fail(run, error);
    }
}

static struct request request_of(const struct event *event, struct aws *aws)
{
    return (struct request){
        .type = event->type,
        .expects_cleanup = event->source == EVENT_CLOUDFORMATION,
        .id = event->type == REQUEST_CREATE ? "" : event->physical_id,
        .owner = event->owner,
        .stack_name = text_field(json_text(event->json, "StackId"), '/', 1),
        .logical_id = text_or(json_text(event->json, "LogicalResourceId"), "Terraform"),
        .request_id = json_text(event->json, "RequestId"),
        .aws = aws,
    };
}

static const struct error *read_properties(struct run *run)
{
    const struct event *event = run->event;
    struct home home = {run->aws.region, text_field(json_text(event->json, "StackId"), ':', 4),
                        text_field(run->aws.function_arn, ':', 4)};
    struct validated validated = validate(run->type, event->properties, home);
    run->request.properties = validated.properties;
    if (event->type == REQUEST_UPDATE)
        run->request.old_properties = validate(run->type, event->old_properties, home).properties;
    return event->type == REQUEST_DELETE ? NULL : validated.error;
}

static const struct error *find_type(struct run *run, const struct resource_type *const *types)
{
    run->type = catalogue_find(types, run->event->resource_type);
    if (!run->type)
        return catalogue_unknown(types, run->event->resource_type);
    if (run->event->source == EVENT_TERRAFORM && !run->type->serves_terraform)
        return error_new("%s works only from CloudFormation, whose rollback and physical ids it relies on.",
                         run->type->name);
    return NULL;
}

struct verdict engine_run(const struct platform *platform, const struct resource_type *const *types,
                          const struct invocation *invocation)
{
    struct event event = event_read(invocation->payload, invocation->length);
    if (event.flaw)
        return verdict_refused(&event, event.flaw->message);

    struct run run = {
        .aws = aws_from_environment(platform, invocation->function_arn, invocation->trace_id),
        .event = &event,
        .schedule = schedule_of(&event, invocation),
    };
    run.request = request_of(&event, &run.aws);
    run.aws.before_write = before_write;
    run.aws.after_pause = after_pause;
    run.aws.context = &run;

    const struct error *error = find_type(&run, types);
    /* Such a Create left nothing. What its Delete could find is a retained resource's, or a successor's. */
    if (event.type == REQUEST_DELETE && (error || id_says_nothing_was_written(event.physical_id)))
        return succeed(&run, done());
    if (!error)
        error = read_properties(&run);
    if (error)
        return verdict_refused(&event, error->message);

    error = run_restore(&run, json_get(event.json, HAND_OVER_MEMBER));
    return error ? verdict_refused(&event, error->message) : run_steps(&run);
}
