/*
 * Any one read of AWS may be a few seconds old, and so name a group that a deployment has just left. Before
 * traffic is sent to the live group, what showed it is compared with a second source.
 */
#pragma once

#include "bluegreen/pair.h"
#include "step.h"

/* Done once the two agree, or have disagreed for too long for a lag to explain it. Read the pair each time.
 */
CHECKED struct progress await_agreement(struct run *run, struct pair *pair);
/* For whoever is about to write one of the pair's actions. */
void warn_if_live_is_a_guess(struct run *run, const struct pair *pair);
