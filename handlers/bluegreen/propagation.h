/* AWS takes a while to know of what has just been made. These turn the failures that follow into waits. */
#pragma once

#include "step.h"

/* Fails with CodeDeploy's refusal, but first waits a while if it may only mean that the role is new. */
CHECKED struct progress await_new_role(struct run *run, const struct error *refusal);
/* Turns a failure to find a listener or a rule into a wait, for as long as a new one may take to show. */
CHECKED struct progress await_new_route(struct run *run, struct progress progress);
