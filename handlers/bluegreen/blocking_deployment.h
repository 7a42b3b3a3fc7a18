/*
 * A deployment group runs one deployment at a time. It is blocked by one that is active, by CodeDeploy's
 * rollback of one, and by one that has just failed and whose rollback is yet to appear.
 */
#pragma once

#include "services/deployment.h"
#include "step.h"

/* These give the deployment that blocks the group, or NULL. The first two consider only one and its rollback.
 */
CHECKED struct reply blocking_after(struct run *run, const cJSON *deployment);
CHECKED struct reply blocking_after_id(struct run *run, const char *id);
CHECKED struct reply blocking_among(struct run *run, const cJSON *deployments);
CHECKED struct reply blocking_in_group(struct run *run, const cJSON *group);

struct blocking_deployment {
    const cJSON *deployment;     /* NULL when the group is free */
    bool is_in_termination_wait; /* its traffic has moved, and only its old tasks remain */
    const struct error *error;
};

/* How far a deployment that was just looked for has come. An error in that look is passed on. */
CHECKED struct blocking_deployment blocking_examine(struct run *run, struct reply found,
                                                    struct service_ref service);
/* Done once neither the deployment nor its rollback blocks the group. */
CHECKED struct progress await_deployment_end(struct run *run, const char *id);
