/*
 * What one step leaves for the next, as JSON. Within an invocation it is all that survives the arena's reset;
 * between invocations it travels in the event. That makes it a stored format: a release must read what
 * every earlier one wrote, the steps' own state included.
 */
#pragma once

#include "cfn/run.h"

enum {
    HAND_OVER_VERSION = 1
};

cJSON *run_save(const struct run *run);
/* NULL starts a new run. */
CHECKED const struct error *run_restore(struct run *run, const cJSON *saved);
/* Starts the next invocation. */
CHECKED const struct error *hand_over(struct run *run);
