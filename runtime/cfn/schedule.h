/* A request's schedule, from ServiceTimeout and Lambda's deadline. What is kept back shrinks with the time.
 */
#pragma once

#include "base/invocation.h"
#include "cfn/event.h"
#include "steps/schedule.h"

/* Lambda drops the 17th or so invocation of a chain without a word, and SNS counts as one. */
enum {
    MOST_INVOCATIONS = 14
};

struct schedule schedule_of(const struct event *event, const struct invocation *invocation);
