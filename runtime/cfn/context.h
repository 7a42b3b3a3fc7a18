/* Everything about one request that the files of this folder share. A resource type sees only `request`. */
#pragma once

#include "base/invocation.h"
#include "cfn/event.h"
#include "steps/loop.h"

struct context {
    struct request request; /* first, so that the request_ functions find the context */
    struct loop loop;
    const struct resource_type *type;
    const struct invocation *invocation;
    const struct event *event;
    const char *stack_id;
    bool may_not_give_up;   /* set in this step by rollback_must_finish */
    bool is_early;          /* this step's reads may miss what was written just before the request was sent */
    bool awaits_later_pass; /* set in this step by request_may_miss_reverted_writes */

    /* From done_with. */
    const char *id;
    const cJSON *attributes;
};

static inline struct context *context_of(const struct request *req)
{
    return (struct context *)req;
}
