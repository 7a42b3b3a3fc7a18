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
    bool may_not_give_up; /* set in this step by rollback_must_finish */
    bool is_early;        /* this step's reads may miss what was written before the request began */
    bool has_deferred;    /* set in this step by request_defer_if_early */

    /* From done_with. */
    const char *id;
    const cJSON *attributes;
};

static inline struct context *context_of(const struct request *req)
{
    return (struct context *)req;
}
