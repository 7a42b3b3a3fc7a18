/* Stopping a deployment that is no longer wanted. */
#pragma once

#include "bluegreen/deploy/context.h"

/* Undoes the phase that creates it: finds out why it failed, stops it, and waits for CodeDeploy's rollback.
 */
CHECKED struct progress abandon_deployment(void *subject);
/* Whether that left the deployment in its termination wait instead. */
bool was_left_running(struct run *run);
/* Undoes the phase that notes the logins: adds any that the rollback has removed to the run's failure. */
CHECKED struct progress report_lost_logins(void *subject);

/* Stops whichever deployment of the spec's owner is under way, and waits for its rollback. */
CHECKED struct progress stop_unless_traffic_moved(struct deploy *deploy);
