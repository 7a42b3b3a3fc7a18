#include "cfn/stack_watch.h"

#include <time.h>

#include "state.h"

struct stack_state {
    enum stack_phase phase;
    const char *updated; /* its LastUpdatedTime when the request began */
    millis checked;      /* when it was last read */
};

static struct stack_state *stack_state(struct context *context)
{
    static const char *const phases[] = {"Unread",   "Unknown",  "Forward",    "RollingBack", "NotWaiting",
                                         "Deleting", "LivingOn", "OutOfReach", NULL};
    static const struct saved_field fields[] = {
        SAVED_ENUM("phase", struct stack_state, phase, phases),
        SAVED("updated", struct stack_state, updated),
        SAVED("checked", struct stack_state, checked),
        {0},
    };
    return run_state(&context->loop.run, (struct saved_struct){"stack", sizeof(struct stack_state), fields});
}

enum stack_phase stack_phase(struct context *context)
{
    return stack_state(context)->phase;
}

static struct reply describe_stack(struct context *context)
{
    const cJSON *input = json_of("StackName", json_text(context->event->json, "StackId"));
    stack_state(context)->checked = loop_now(&context->loop);
    return reply_part(aws_call(&context->loop.aws, AWS_CLOUDFORMATION, "DescribeStacks", input), "Stacks.0");
}

static bool sends_creates_or_updates(const char *status)
{
    if (text_contains(status, "CLEANUP") || text_contains(status, "DELETE"))
        return false;
    return text_contains(status, "_IN_PROGRESS");
}

static enum stack_phase phase_by_status(const cJSON *stack, enum request_type type)
{
    const char *status = json_text(stack, "StackStatus");
    if (!sends_creates_or_updates(status))
        return STACK_NOT_WAITING;
    if (!text_contains(status, "ROLLBACK"))
        return STACK_FORWARD;
    if (type == REQUEST_UPDATE)
        return STACK_ROLLING_BACK;
    return STACK_NOT_WAITING;
}

/*
 * A copy of an earlier operation's event, or of the very Update that is being rolled back. A response URL
 * lasts two hours, so an older date is not one that CloudFormation has just signed, and says nothing.
 */
static bool predates_operation(const struct context *context, const cJSON *stack)
{
    const millis clock_skew = SECONDS(10);
    millis issued = context->event->issued;
    struct tm utc = {0};
    if (loop_now(&context->loop) - issued > MINUTES(120) ||
        !strptime(json_text(stack, "LastUpdatedTime"), "%Y-%m-%dT%H:%M:%S", &utc))
        return false;
    return issued + clock_skew < SECONDS(timegm(&utc));
}

/* A Delete goes ahead whatever becomes of this call. */
static enum stack_phase phase_for_delete(const struct context *context, struct reply stack)
{
    const char *status = json_text(stack.body, "StackStatus");
    if (error_has_kind(stack.error, ERROR_UNAVAILABLE))
        return STACK_OUT_OF_REACH;
    if (!stack.body)
        return STACK_UNKNOWN;
    if (text_starts_with(status, "DELETE"))
        return STACK_DELETING;
    if (predates_operation(context, stack.body))
        return STACK_NOT_WAITING;
    if (text_contains(status, "ROLLBACK"))
        return STACK_ROLLING_BACK;
    return STACK_LIVING_ON;
}

static const struct error *read_phase(struct context *context)
{
    struct stack_state *state = stack_state(context);
    state->phase = STACK_UNKNOWN;
    if (context->event->source != EVENT_CLOUDFORMATION || context->type->is_offline)
        return NULL;

    struct reply stack = describe_stack(context);
    if (context->request.type == REQUEST_DELETE) {
        state->phase = phase_for_delete(context, stack);
        return NULL;
    }
    /* ValidationError: no such stack, as when it is in another account than the provider. */
    if (error_has_kind(stack.error, ERROR_DENIED) || error_has_code(stack.error, "ValidationError")) {
        run_warn(&context->loop.run, "A rollback or a cancel cannot be recognised. %s", stack.error->message);
        return NULL;
    }
    if (stack.error)
        state->phase = STACK_UNREAD;
    if (!stack.body)
        return stack.error;

    state->updated = json_text(stack.body, "LastUpdatedTime");
    state->phase = phase_by_status(stack.body, context->request.type);
    if (predates_operation(context, stack.body))
        state->phase = STACK_NOT_WAITING;
    context->loop.is_known_to_be_wanted = state->phase != STACK_NOT_WAITING;
    return NULL;
}

const struct error *stack_watch_begin(struct context *context)
{
    const struct stack_state *state = stack_state(context);
    if (state->phase == STACK_UNREAD) {
        const struct error *error = read_phase(context);
        if (error)
            return error;
    }
    struct request *req = &context->request;
    req->is_rollback = req->type == REQUEST_UPDATE && state->phase == STACK_ROLLING_BACK;
    req->operation = state->updated;
    if (state->phase == STACK_UNKNOWN)
        req->operation = text_format("%lld", (long long)context->event->issued);
    return NULL;
}

const struct error *stack_watch_check(struct context *context, millis max_age)
{
    static const char cancelled[] = "The request was cancelled: its stack is no longer waiting for it";
    const struct stack_state *state = stack_state(context);
    if (state->phase == STACK_NOT_WAITING)
        return error_of(ERROR_CANCELLED, "", text_format("%s.", cancelled));
    if (state->phase != STACK_FORWARD)
        return NULL;
    if (max_age > 0 && loop_now(&context->loop) - state->checked < max_age)
        return NULL;

    /* Not knowing is no reason to abandon a deployment; the next check may do better. */
    const cJSON *stack = describe_stack(context).body;
    if (!stack)
        return NULL;
    if (phase_by_status(stack, context->request.type) == STACK_FORWARD &&
        text_equal(json_text(stack, "LastUpdatedTime"), state->updated))
        return NULL;
    return error_of(ERROR_CANCELLED, "", text_format("%s (%s).", cancelled, json_text(stack, "StackStatus")));
}

/* In an outage each of these gives the answer that removes less, since what is found might be serving. */
bool request_reverts_create(struct request *req)
{
    enum stack_phase phase = stack_phase(context_of(req));
    if (phase == STACK_OUT_OF_REACH)
        run_warn(req->run,
                 "The stack could not be read, so only what this resource itself added is removed.");
    return phase == STACK_ROLLING_BACK || phase == STACK_OUT_OF_REACH;
}

bool request_may_clear_remains(struct request *req)
{
    enum stack_phase phase = stack_phase(context_of(req));
    if (phase == STACK_OUT_OF_REACH)
        run_warn(req->run,
                 "Whatever the failed Create made is left in place, since its stack could not be read.");
    return phase == STACK_UNKNOWN || phase == STACK_ROLLING_BACK || phase == STACK_DELETING;
}

bool request_ends_stack(struct request *req)
{
    return stack_phase(context_of(req)) == STACK_DELETING;
}
