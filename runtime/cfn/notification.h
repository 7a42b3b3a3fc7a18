/* Tells the provider's SNS topic, if it has one, what nobody would otherwise hear. */
#pragma once

#include "base/invocation.h"
#include "cfn/verdict.h"

/*
 * The headline completes "<resource> in <stack> ...". A message that cannot be sent within a few seconds is
 * only logged.
 */
void notify(const struct platform *platform, const struct invocation *invocation, const struct event *event,
            const char *headline, const char *text);
/* A failure, or a success with warnings. */
void notify_of_verdict(const struct platform *platform, const struct invocation *invocation,
                       const struct event *event, struct verdict verdict);
