/* A request on its way through the engine. */
#pragma once

#include "aws/client.h"
#include "cfn/schedule.h"

/* What was learned of the stack when the request began. */
enum stack_mood {
    STACK_UNREAD,
    STACK_UNKNOWN, /* it could not be read, or need not be */
    STACK_FORWARD,
    STACK_ROLLING_BACK,
    STACK_NOT_WAITING, /* the event is a late duplicate, or was cancelled before it arrived */
    /* Only for a Delete. */
    STACK_DELETING,
    STACK_LIVING_ON, /* the logical id may have a successor */
    STACK_OUT_OF_REACH,
};

struct run {
    struct request request; /* first, so that the request_ functions find the run */
    struct aws aws;
    const struct resource_type *type;
    const struct event *event;
    struct schedule schedule;
    millis step_deadline; /* when the current step's wait is given up */
    bool step_may_write;  /* the stack has been checked since the last pause */

    /* Carried between steps with the request's state and failure, and aws.has_written. See hand_over.h. */
    enum stack_mood stack_mood;
    const char *stack_updated;
    millis stack_checked;
    long polls;
    long unsure_writes;
    millis outage_began; /* 0 while AWS answers */
    const char *waiting_for;
    cJSON *warnings;
};

static inline struct run *run_of(const struct request *req)
{
    return (struct run *)req;
}

static inline millis run_now(const struct run *run)
{
    return run->aws.platform->now();
}
