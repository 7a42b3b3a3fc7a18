/*
 * Near Lambda's deadline the function invokes itself, with the event and what the steps have saved. That
 * payload is a stored format: the function may be upgraded while a request waits.
 */
#pragma once

#include "cfn/context.h"

/* What an earlier invocation saved, in this release's format; NULL when the event is a new request. */
CHECKED struct reply hand_over_read(const struct event *event);
/* Starts the next invocation. */
CHECKED const struct error *hand_over_send(struct context *context);
