/* An event does not say that it is a rollback, and nobody is told of a cancel. Both are read off the stack.
 */
#pragma once

#include "cfn/run.h"

/* Sets the request's `is_rollback` and `operation`, reading the stack if that has not been done. */
CHECKED const struct error *stack_watch_begin(struct run *run);
/* ERROR_CANCELLED when the stack no longer waits for the request. A check younger than `max_age` is trusted.
 */
CHECKED const struct error *stack_watch_check(struct run *run, millis max_age);
