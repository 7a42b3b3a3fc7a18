/* Keeps what one step leaves for the next, as JSON. It is all that survives the reset of the arena. */
#pragma once

#include "steps/loop.h"

cJSON *loop_save(const struct loop *loop);
/* NULL starts new work. */
void loop_restore(struct loop *loop, const cJSON *saved);
/* The next step finds only the structs of these names as they are, and every other at its start. */
void loop_forget_all_but(struct loop *loop, const char *const *names);
