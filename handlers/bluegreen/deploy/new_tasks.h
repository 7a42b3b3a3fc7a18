/* CodeDeploy waits an hour for tasks that crash or cannot be placed. These give such a deployment up sooner.
 */
#pragma once

#include "bluegreen/deploy/context.h"

CHECKED const struct error *check_stopped_tasks(struct deploy *deploy);
CHECKED const struct error *check_placement(struct deploy *deploy);

/* Adds to `count` the new tasks that started within so many seconds. Those that may not be read add nothing.
 */
CHECKED const struct error *count_young_tasks(struct deploy *deploy, long seconds, long *count);
