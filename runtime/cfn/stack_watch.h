/* An event does not say that it is a rollback, and nobody is told of a cancel. The stack shows both. */
#pragma once

#include "cfn/run.h"

/* Sets the request's `is_rollback` and `operation`, reading the stack if that has not been done. */
CHECKED const struct error *stack_watch_begin(struct run *run);
/* ERROR_CANCELLED when the stack no longer waits for the request. A check within `max_age` is trusted. */
CHECKED const struct error *stack_watch_check(struct run *run, millis max_age);
