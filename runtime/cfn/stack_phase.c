#include "cfn/stack_phase.h"

#include "cfn/stack_reads.h"

/* A response URL's date has no fraction of a second, and CloudFormation's own clocks may differ a little. */
#define SURELY_LATER SECONDS(2)

static struct judgement sure(enum stack_phase phase)
{
    return (struct judgement){.phase = phase};
}

static struct judgement doubtful(enum stack_phase phase)
{
    return (struct judgement){.phase = phase, .is_in_doubt = true};
}

/*
 * When the request was sent, or 0. A response URL lasts two hours, so an older date is not one that
 * CloudFormation has just signed, and says nothing.
 */
static millis sent_at(const struct context *context)
{
    millis issued = context->event->issued;
    if (loop_now(&context->loop) - issued > MINUTES(120))
        return 0;
    return issued;
}

/* A copy of an earlier operation's event, or of the very Update that is being rolled back. */
static bool predates_operation(const struct context *context, const cJSON *stack)
{
    const millis clock_skew = SECONDS(10);
    millis sent = sent_at(context);
    return sent && sent + clock_skew < stack_time(stack, "LastUpdatedTime");
}

static struct reply describe_own_resource(struct context *context)
{
    return stack_describe_resource(&context->loop.aws, context->stack_id, context->request.logical_id);
}

static bool has_rollback_disabled(const cJSON *stack)
{
    return json_flag(stack, "DisableRollback") || json_flag(stack, "DeploymentConfig.DisableRollback");
}

static bool goes_forward(const char *status)
{
    return text_is_one_of(status, TEXTS("CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS", "IMPORT_IN_PROGRESS"));
}

static bool begins_update_rollback(const char *status)
{
    return text_equal(status, "UPDATE_ROLLBACK_IN_PROGRESS");
}

/* The request was sent in the very second in which the rollback began. The resource shows whose it is. */
static struct judgement phase_of_update_near(struct context *context, millis rollback_began)
{
    const cJSON *resource = describe_own_resource(context).body;
    if (!resource)
        return doubtful(STACK_ROLLING_BACK);
    millis shown_since = stack_time(resource, "LastUpdatedTimestamp");
    bool rollback_has_sent =
        shown_since >= rollback_began && !json_is(resource, "ResourceStatus", "UPDATE_FAILED");
    if (!rollback_has_sent)
        return doubtful(STACK_NOT_WAITING);
    if (sent_at(context) + SURELY_LATER <= shown_since)
        return sure(STACK_NOT_WAITING);
    return sure(STACK_ROLLING_BACK);
}

/* An Update under a rollback is either the rollback's own, or the one that the rollback is taking back. */
static struct judgement phase_of_update_in_rollback(struct context *context, const cJSON *stack,
                                                    struct prior prior)
{
    millis sent = sent_at(context);
    if (prior.phase == STACK_ROLLING_BACK)
        return sure(STACK_ROLLING_BACK);
    if (!sent && prior.phase == STACK_UNREAD)
        return sure(STACK_ROLLING_BACK);

    /* A request that has seen its stack go forward was cancelled, unless that picture is shown to be old. */
    bool has_seen_forward = prior.phase == STACK_FORWARD;
    millis since = sent;
    if (has_seen_forward)
        since = 0;
    struct reply event =
        stack_find_event(&context->loop.aws, context->stack_id, begins_update_rollback, since);
    millis began = stack_time(event.body, "Timestamp");
    if (has_seen_forward && began > prior.first_read)
        return sure(STACK_NOT_WAITING);
    /* The events are unreadable, or lag and end with an earlier operation's rollback. */
    bool is_this_rollback = event.body && began + SURELY_LATER >= stack_time(stack, "LastUpdatedTime");
    if (has_seen_forward && !is_this_rollback)
        return doubtful(STACK_NOT_WAITING);
    if (event.error)
        return doubtful(STACK_ROLLING_BACK);

    if (!sent || began < sent)
        return sure(STACK_ROLLING_BACK);
    if (sent + SURELY_LATER <= began)
        return sure(STACK_NOT_WAITING);
    return phase_of_update_near(context, began);
}

/* With rollback disabled, a resource that fails is rolled back at once, and only its own status shows it. */
static struct judgement phase_of_update_without_rollback(struct context *context, const cJSON *stack,
                                                         struct prior prior)
{
    enum stack_phase otherwise = STACK_NOT_WAITING;
    if (json_is(stack, "StackStatus", "UPDATE_IN_PROGRESS"))
        otherwise = STACK_FORWARD;

    const cJSON *resource = describe_own_resource(context).body;
    if (!resource && prior.phase == STACK_ROLLING_BACK)
        return sure(STACK_ROLLING_BACK);
    millis shown_since = stack_time(resource, "LastUpdatedTimestamp");
    if (!resource || shown_since < stack_time(stack, "LastUpdatedTime"))
        return doubtful(otherwise);

    if (json_is(resource, "ResourceStatus", "UPDATE_ROLLBACK_IN_PROGRESS")) {
        /* CloudFormation gave up on this request, and has sent another to take it back. */
        if (prior.phase == STACK_FORWARD && shown_since > prior.first_read)
            return sure(STACK_NOT_WAITING);
        return sure(STACK_ROLLING_BACK);
    }
    if (!json_is(resource, "ResourceStatus", "UPDATE_IN_PROGRESS"))
        return doubtful(STACK_NOT_WAITING);
    /* The status never returns to this one within an operation, so the picture is old. */
    if (prior.phase == STACK_ROLLING_BACK)
        return sure(STACK_ROLLING_BACK);
    if (otherwise == STACK_NOT_WAITING)
        return doubtful(STACK_NOT_WAITING);
    return sure(STACK_FORWARD);
}

static struct judgement phase_by_picture(struct context *context, const cJSON *stack, struct prior prior)
{
    const char *status = json_text(stack, "StackStatus");
    bool is_update = context->request.type == REQUEST_UPDATE;
    if (predates_operation(context, stack))
        return sure(STACK_NOT_WAITING);
    if (is_update && has_rollback_disabled(stack) &&
        text_is_one_of(status, TEXTS("UPDATE_IN_PROGRESS", "UPDATE_FAILED")))
        return phase_of_update_without_rollback(context, stack, prior);
    if (goes_forward(status))
        return sure(STACK_FORWARD);
    if (is_update && text_contains(status, "ROLLBACK_IN_PROGRESS"))
        return phase_of_update_in_rollback(context, stack, prior);
    return doubtful(STACK_NOT_WAITING);
}

struct judgement phase_by_events(struct context *context)
{
    millis sent = sent_at(context);
    if (!sent)
        return sure(STACK_UNKNOWN);
    struct reply events = stack_latest_events(&context->loop.aws, context->stack_id, sent - MINUTES(1));
    if (error_has_kind(events.error, ERROR_DENIED))
        run_warn(&context->loop.run, "A rollback may be mistaken for an update. %s", events.error->message);
    if (events.error)
        return sure(STACK_UNKNOWN);
    /* CloudFormation records an event for the resource as it sends the request. */
    if (stack_time(json_first(events.body), "Timestamp") + SURELY_LATER < sent)
        return doubtful(STACK_UNKNOWN);

    const cJSON *of_stack = json_find(events.body, "PhysicalResourceId", context->stack_id);
    const cJSON *of_resource = json_find(events.body, "LogicalResourceId", context->request.logical_id);
    if (of_stack && !goes_forward(json_text(of_stack, "ResourceStatus")))
        return sure(STACK_NOT_WAITING);
    if (begins_update_rollback(json_text(of_resource, "ResourceStatus")))
        return sure(STACK_NOT_WAITING);
    /* The event of this very request is yet to show. A failure just before it means a rollback. */
    if (!json_is(of_resource, "ResourceStatus", "UPDATE_IN_PROGRESS"))
        return doubtful(STACK_UNKNOWN);
    return sure(STACK_FORWARD);
}

struct judgement phase_of_change(struct context *context, const cJSON *stack, struct prior prior)
{
    struct judgement judgement = phase_by_picture(context, stack, prior);
    if (judgement.phase != STACK_ROLLING_BACK || prior.phase != STACK_UNREAD)
        return judgement;
    /* The picture may be of the rollback that ended just before this operation began. */
    struct judgement witness = phase_by_events(context);
    if (witness.is_in_doubt || witness.phase == STACK_FORWARD)
        judgement.is_in_doubt = true;
    return judgement;
}

static struct judgement phase_by_status_of_delete(const cJSON *stack)
{
    const char *status = json_text(stack, "StackStatus");
    if (text_starts_with(status, "DELETE"))
        return sure(STACK_DELETING);
    if (text_contains(status, "ROLLBACK") && text_contains(status, "_IN_PROGRESS"))
        return sure(STACK_ROLLING_BACK);
    if (text_contains(status, "CLEANUP"))
        return sure(STACK_LIVING_ON);
    /* A retry deletes the resource that failed to create, before it creates it again. */
    if (has_rollback_disabled(stack) && text_equal(status, "UPDATE_IN_PROGRESS"))
        return doubtful(STACK_LIVING_ON);
    return doubtful(STACK_OUT_OF_REACH);
}

struct judgement phase_of_delete(struct context *context, const cJSON *stack)
{
    struct judgement judgement = phase_by_status_of_delete(stack);
    if (judgement.phase != STACK_DELETING && predates_operation(context, stack))
        return sure(STACK_NOT_WAITING);
    return judgement;
}

static bool precedes_deletion(const char *status)
{
    return !text_starts_with(status, "DELETE");
}

/* As with OnFailure=DELETE, or when rollback is disabled and the user deletes what is left. */
static struct judgement phase_by_earlier_status(struct context *context, const cJSON *stack)
{
    struct reply event =
        stack_find_event(&context->loop.aws, json_text(stack, "StackId"), precedes_deletion, 0);
    if (!event.body)
        return doubtful(STACK_OUT_OF_REACH);
    const char *status = json_text(event.body, "ResourceStatus");
    if (text_starts_with(status, "ROLLBACK") || text_equal(status, "CREATE_FAILED"))
        return sure(STACK_ROLLING_BACK);
    /* Events that lag would look the same for a stack that was deleted as soon as it was complete. */
    if (text_equal(status, "CREATE_IN_PROGRESS"))
        return doubtful(STACK_ROLLING_BACK);
    return sure(STACK_DELETING);
}

struct judgement phase_of_stack_deletion(struct context *context, const cJSON *stack)
{
    const char *root_id = json_text(stack, "RootId");
    if (!*root_id)
        return phase_by_earlier_status(context, stack);

    /* A parent takes back a child stack that it has just created by deleting it. */
    const cJSON *root = stack_describe(&context->loop.aws, root_id).body;
    struct judgement judgement = phase_by_status_of_delete(root);
    if (judgement.phase == STACK_DELETING)
        return phase_by_earlier_status(context, root);
    if (judgement.phase == STACK_LIVING_ON && judgement.is_in_doubt)
        return doubtful(STACK_OUT_OF_REACH);
    if (judgement.phase == STACK_LIVING_ON)
        return sure(STACK_DELETING);
    return judgement;
}
