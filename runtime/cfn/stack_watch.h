/* An event does not say that it is a rollback, and nobody is told of a cancel. The stack shows both. */
#pragma once

#include "cfn/context.h"

/* What the stack was doing when the request began. */
enum stack_phase {
    STACK_UNREAD,
    STACK_UNKNOWN, /* it may not be read, or need not be */
    STACK_FORWARD,
    STACK_ROLLING_BACK,
    STACK_NOT_WAITING, /* the event is a late duplicate, or was cancelled before it arrived */
    /* Only for a Delete. */
    STACK_DELETING,
    STACK_LIVING_ON, /* the logical id may have a successor */
    STACK_OUT_OF_REACH,
};

enum stack_phase stack_phase(struct context *context);
/* Sets the request's `is_rollback` and `operation`, reading the stack if that has not been done. */
CHECKED const struct error *stack_watch_begin(struct context *context);
/* ERROR_CANCELLED when the stack no longer waits for the request. A check within `max_age` is trusted. */
CHECKED const struct error *stack_watch_check(struct context *context, millis max_age);
