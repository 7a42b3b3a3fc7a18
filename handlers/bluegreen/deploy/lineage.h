/* What an owner's markers say about how the live release came to be live. */
#pragma once

#include "bluegreen/deploy/context.h"

/*
 * The owner's deployments since it left the release that a DEPLOY_TO_REVERT is to bring back, newest first.
 * There are several when updates went on after a failure, and are now taken back together.
 */
CHECKED struct reply deployments_to_revert(struct deploy *deploy);
/* Of those, the first in the unbroken line that ends in the given one. What it replaced is to be restored. */
const cJSON *first_in_line(const cJSON *deployments, const cJSON *last);
/* Somebody else's deployment that came after one of those had succeeded, and so may build on it; or NULL. */
const cJSON *foreign_successor(const struct deploy *deploy, const cJSON *deployments);

/* The owner's latest release, if that was rolled back; otherwise NULL. */
CHECKED struct reply release_that_was_rolled_back(struct deploy *deploy);
/* Finds out whether a DEPLOY_IF_UNFINISHED has anything to finish. */
CHECKED const struct error *release_is_unfinished(struct deploy *deploy, bool *answer);
