#include "cfn/hand_over.h"

#include "base/encoding.h"
#include "steps/saved_state.h"

enum {
    HAND_OVER_VERSION = 2
};

struct reply hand_over_read(const struct event *event)
{
    const cJSON *saved = json_get(event->json, HAND_OVER_MEMBER);
    long version = json_int(saved, "Version");
    if (!saved || version == HAND_OVER_VERSION)
        return reply_of(saved);
    if (version == 1)
        return reply_of(hand_over_from_version_1(saved));
    return reply_error(error_new("The request was begun by a release of cfn-bluegreen whose hand-over format "
                                 "(%ld) this one does not know. Update the stack again.",
                                 version));
}

static cJSON *saved_request(const struct loop *loop)
{
    cJSON *saved = json_object();
    json_set_int(saved, "Version", HAND_OVER_VERSION);
    json_set_int(saved, "Hop", loop->schedule.hop + 1);
    json_set_int(saved, "Started", loop->schedule.started);
    json_set_int(saved, "Ends", loop->schedule.ends);
    json_each(member, loop_save(loop))
        json_set(saved, member->string, member);
    return saved;
}

/* It refers to the event's members: a copy of the largest event would not fit in memory. */
static const char *payload_of(const struct context *context)
{
    cJSON *event = json_object();
    json_each(member, context->event->json)
        cJSON_AddItemReferenceToObject(event, member->string, (cJSON *)member);
    json_set(event, HAND_OVER_MEMBER, saved_request(&context->loop));
    return utf8_repair(json_print(event));
}

const struct error *hand_over_send(struct context *context)
{
    const struct loop *loop = &context->loop;
    struct aws unguarded = loop->aws;
    unguarded.hooks = (struct aws_hooks){0};
    /* Should it be refused, a part of the time is left for a step of undoing. */
    millis allowed = (loop->schedule.calls_end - loop->schedule.hand_over) * 2 / 3;
    unguarded.deadline = millis_min(loop_now(loop) + allowed, loop->schedule.hand_over_ends);
    const cJSON *input = json_of("FunctionName", unguarded.function_arn, "Payload", payload_of(context));
    return aws_call(&unguarded, AWS_LAMBDA, "Invoke", input).error;
}
