/* Tells from one picture of a stack why it sent a request. An event does not say. */
#pragma once

#include "cfn/context.h"

enum stack_phase {
    STACK_UNREAD,
    STACK_UNKNOWN, /* it may not be read, or need not be */
    STACK_FORWARD,
    STACK_ROLLING_BACK, /* as a whole or, when rollback is disabled, this resource alone */
    STACK_NOT_WAITING,  /* the event is a late duplicate, or was cancelled before it arrived */
    /* Only for a Delete. */
    STACK_DELETING,
    STACK_LIVING_ON,    /* the logical id may have a successor */
    STACK_OUT_OF_REACH, /* it could not be read, or never showed why it sent a Delete */
};

struct judgement {
    enum stack_phase phase;
    bool is_in_doubt; /* an old picture would look the same, so the stack is worth reading again */
};

/* What is known before the picture is looked at. */
struct prior {
    enum stack_phase phase; /* STACK_UNREAD at first */
    millis first_read;
};

/* For a Create or an Update. It may read the stack's events, and the resource's own status. */
struct judgement phase_of_change(struct context *context, const cJSON *stack, struct prior prior);
/*
 * A second witness that an Update goes forward: STACK_FORWARD, STACK_NOT_WAITING if the events show anything
 * else, or STACK_UNKNOWN. It is in doubt while they may be from before the request was sent.
 */
struct judgement phase_by_events(struct context *context);
struct judgement phase_of_delete(struct context *context, const cJSON *stack);
/*
 * For a stack that is being deleted: STACK_ROLLING_BACK if that takes back a Create, and STACK_DELETING if
 * the stack was in use.
 */
struct judgement phase_of_stack_deletion(struct context *context, const cJSON *stack);
