#include "cfn/stack_watch.h"

#include <time.h>

static struct reply describe_stack(struct run *run)
{
    const cJSON *input = json_of("StackName", json_text(run->event->json, "StackId"));
    run->stack_checked = run_now(run);
    return reply_part(aws_call(&run->aws, AWS_CLOUDFORMATION, "DescribeStacks", input), "Stacks.0");
}

static enum stack_mood mood_of(const cJSON *stack, enum request_type type)
{
    const char *status = json_text(stack, "StackStatus");
    if (!text_contains(status, "_IN_PROGRESS") || text_contains(status, "CLEANUP") ||
        text_contains(status, "DELETE"))
        return STACK_NOT_WAITING;
    if (!text_contains(status, "ROLLBACK"))
        return STACK_FORWARD;
    return type == REQUEST_UPDATE ? STACK_ROLLING_BACK : STACK_NOT_WAITING;
}

/*
 * A copy of an earlier operation's event, or of the very Update that is being rolled back. A response URL
 * lasts two hours, so an older date is not one that CloudFormation has just signed, and says nothing.
 */
static bool predates_operation(const struct run *run, const char *stack_updated)
{
    const millis clock_skew = SECONDS(10);
    struct tm utc = {0};
    if (run_now(run) - run->event->issued > MINUTES(120) ||
        !strptime(stack_updated, "%Y-%m-%dT%H:%M:%S", &utc))
        return false;
    return run->event->issued + clock_skew < SECONDS(timegm(&utc));
}

/* A Delete goes ahead whatever becomes of this call. */
static enum stack_mood mood_for_delete(const struct run *run, struct reply stack)
{
    const char *status = json_text(stack.body, "StackStatus");
    if (!stack.body)
        return error_has_kind(stack.error, ERROR_UNAVAILABLE) ? STACK_OUT_OF_REACH : STACK_UNKNOWN;
    if (text_starts_with(status, "DELETE"))
        return STACK_DELETING;
    if (predates_operation(run, json_text(stack.body, "LastUpdatedTime")))
        return STACK_NOT_WAITING;
    return text_contains(status, "ROLLBACK") ? STACK_ROLLING_BACK : STACK_LIVING_ON;
}

static const struct error *read_mood(struct run *run)
{
    run->stack_mood = STACK_UNKNOWN;
    if (run->event->source != EVENT_CLOUDFORMATION || run->type->is_offline)
        return NULL;

    struct reply stack = describe_stack(run);
    if (run->request.type == REQUEST_DELETE) {
        run->stack_mood = mood_for_delete(run, stack);
        return NULL;
    }
    /* ValidationError: no such stack, as when it is in another account than the provider. */
    if (error_has_kind(stack.error, ERROR_DENIED) || error_has_code(stack.error, "ValidationError")) {
        request_warn(&run->request, "A rollback or a cancel cannot be recognised. %s", stack.error->message);
        return NULL;
    }
    if (stack.error)
        run->stack_mood = STACK_UNREAD;
    if (stack.body) {
        run->stack_updated = json_text(stack.body, "LastUpdatedTime");
        run->stack_mood = predates_operation(run, run->stack_updated)
                              ? STACK_NOT_WAITING
                              : mood_of(stack.body, run->request.type);
        run->step_may_write = run->stack_mood != STACK_NOT_WAITING;
    }
    return stack.error;
}

const struct error *stack_watch_begin(struct run *run)
{
    const struct error *error = run->stack_mood == STACK_UNREAD ? read_mood(run) : NULL;
    run->request.is_rollback = run->request.type == REQUEST_UPDATE && run->stack_mood == STACK_ROLLING_BACK;
    run->request.operation = run->stack_mood == STACK_UNKNOWN
                                 ? text_format("%lld", (long long)run->event->issued)
                                 : run->stack_updated;
    return error;
}

const struct error *stack_watch_check(struct run *run, millis max_age)
{
    static const char cancelled[] = "The request was cancelled: its stack is no longer waiting for it";
    if (run->stack_mood == STACK_NOT_WAITING)
        return error_of(ERROR_CANCELLED, "", text_format("%s.", cancelled));
    if (run->stack_mood != STACK_FORWARD || (max_age > 0 && run_now(run) - run->stack_checked < max_age))
        return NULL;

    /* Not knowing is no reason to abandon a deployment; the next check may do better. */
    const cJSON *stack = describe_stack(run).body;
    if (!stack || (mood_of(stack, run->request.type) == STACK_FORWARD &&
                   text_equal(json_text(stack, "LastUpdatedTime"), run->stack_updated)))
        return NULL;
    return error_of(ERROR_CANCELLED, "", text_format("%s (%s).", cancelled, json_text(stack, "StackStatus")));
}

/* In an outage each of these gives the answer that removes less, since what is found might be serving. */
bool request_reverts_create(struct request *req)
{
    if (run_of(req)->stack_mood == STACK_OUT_OF_REACH)
        request_warn(req, "The stack could not be read, so only what this resource itself added is removed.");
    return run_of(req)->stack_mood == STACK_ROLLING_BACK || run_of(req)->stack_mood == STACK_OUT_OF_REACH;
}

bool request_may_clear_remains(struct request *req)
{
    enum stack_mood mood = run_of(req)->stack_mood;
    if (mood == STACK_OUT_OF_REACH)
        request_warn(req,
                     "Whatever the failed Create made is left in place, since its stack could not be read.");
    return mood == STACK_UNKNOWN || mood == STACK_ROLLING_BACK || mood == STACK_DELETING;
}

bool request_ends_stack(const struct request *req)
{
    return run_of(req)->stack_mood == STACK_DELETING;
}
