/* What a Delete may ask about why it was sent. handler.h has the questions. */
#include "cfn/stack_reads.h"
#include "cfn/stack_watch.h"

/* In doubt, each of these gives the answer that removes less, since what is found might be serving. */
bool request_reverts_create(struct request *req)
{
    enum stack_phase phase = stack_phase_behind_delete(context_of(req));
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

struct reply request_native_successor(struct request *req, const char *arn)
{
    struct context *context = context_of(req);
    enum stack_phase phase = stack_phase(context);
    bool may_be_a_cleanup = phase == STACK_LIVING_ON || phase == STACK_OUT_OF_REACH || phase == STACK_UNKNOWN;
    if (!may_be_a_cleanup || context->event->source != EVENT_CLOUDFORMATION)
        return reply_of(NULL);
    struct reply events = stack_events_of_update(req->aws, context->stack_id);
    /* A provider that may read nothing of a stack, as in another account, could otherwise never delete. */
    if (phase == STACK_UNKNOWN && error_is_lasting(events.error))
        return reply_of(NULL);
    if (events.error)
        return reply_error(
            error_explain(events.error, "It is left in place, since only the stack's events can show that no "
                                        "native resource has been given it."));
    json_each(event, events.body) {
        bool is_native = text_starts_with(json_text(event, "ResourceType"), "AWS::ElasticLoadBalancingV2::");
        bool is_made =
            text_is_one_of(json_text(event, "ResourceStatus"), TEXTS("CREATE_COMPLETE", "UPDATE_COMPLETE"));
        if (is_native && is_made && json_is(event, "PhysicalResourceId", arn))
            return reply_of(json_get(event, "LogicalResourceId"));
    }
    return reply_of(NULL);
}
