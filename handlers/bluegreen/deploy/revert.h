/* What only DEPLOY_TO_REVERT does: it takes back a deployment, and recalls what that one replaced. */
#pragma once

#include "bluegreen/deploy/context.h"

/* Reads the target and its history, or finds that nothing can have been deployed there. */
CHECKED struct progress read_target_to_revert(struct deploy *deploy);
/* The phase. While the old tasks run, stopping the deployment is all that is needed. */
CHECKED struct progress stop_reverted(void *subject);
/* Overwrites the AppSpec with as much as is on record of what ran before the reverted deployment. */
CHECKED const struct error *recall_replaced_release(struct deploy *deploy, struct appspec *appspec);
