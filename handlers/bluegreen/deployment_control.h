/* The ways to move a deployment along. Each asks only once, and puts up with one that has just moved on. */
#pragma once

#include "bluegreen/blocking_deployment.h"

/* Stops it and rolls it back, unless it has ended or is a rollback itself. */
CHECKED const struct error *deployment_stop(struct run *run, const cJSON *deployment);
CHECKED const struct error *deployment_approve(struct run *run, const cJSON *deployment);
CHECKED const struct error *deployment_end_termination_wait(struct run *run, const cJSON *deployment);
/* Ends its termination wait, or stops it if it is not that far. */
CHECKED const struct error *deployment_free_group(struct run *run, struct blocking_deployment blocking);
