/* The engine's side of the rollback policy, which handler.h describes. */
#pragma once

#include "cfn/context.h"

/* Comes before each step of any request. */
void rollback_begin_step(struct context *context);
/* Judges a step of `apply`. A rollback that gives up fails here, so that what it has under way is undone. */
CHECKED struct progress rollback_judge(struct context *context, struct progress progress);
/* Whether a failed outcome is that of a rollback which gave up, and is to be answered as a success. */
bool rollback_has_given_up(struct context *context, struct outcome outcome);
