/*
 * Follows what a request's stack is doing: nobody is told of a rollback or a cancel. CloudFormation may
 * answer with an old picture, even after a newer one. So only the newest counts, and one that would refuse or
 * cancel the request is read again for some seconds before it is believed.
 */
#pragma once

#include "cfn/stack_phase.h"

/* The name under which its state is saved. */
#define STACK_STATE "stack"

/* The phase under which the request is being carried out. */
enum stack_phase stack_phase(struct context *context);
/*
 * Seconds since that was made out. A request that the stack has cancelled learns of it no later, and may
 * write until then.
 */
long stack_phase_age(struct context *context);
/* For a Delete: the phase, but STACK_ROLLING_BACK if the stack's deletion takes back a Create. */
enum stack_phase stack_phase_behind_delete(struct context *context);
/* Sets the request's `is_rollback`, `operation` and `stack_tags`, reading the stack if that has not been
 * done. */
CHECKED const struct error *stack_watch_begin(struct context *context);
/* ERROR_CANCELLED when the work must stop. A check within `max_age` is trusted. */
CHECKED const struct error *stack_watch_check(struct context *context, millis max_age);
/* The same before an answer, if the request's phase rests on one read or has proved wrong. */
CHECKED const struct error *stack_watch_confirm(struct context *context);

/* Whether work that has been stopped may still write, to take back what it has under way. */
bool stack_watch_allows_undo(struct context *context);
/*
 * If the work was stopped because an old picture had hidden the request's phase, this takes up the true one
 * and returns true. The work then has to begin again.
 */
bool stack_watch_correct(struct context *context);
