/* Where a deployment happens: the group, its service and pair, and the group's recent deployments. */
#pragma once

#include "bluegreen/marker.h"
#include "bluegreen/pair.h"
#include "services/deployment_group.h"
#include "step.h"

struct deploy_target {
    struct group_ref group_ref;
    const cJSON *group; /* NULL when it does not exist */
    struct pair pair;
    /* Once read: recent deployments, and those that the group and the service point at. */
    const cJSON *history;
};

/* A missing group is no error here. On an error the target is still safe to look at. */
CHECKED const struct error *deploy_target_read(struct aws *aws, struct group_ref group,
                                               struct deploy_target *target);
/* The same, but the group must exist. */
CHECKED struct progress deploy_target_require(struct run *run, struct group_ref group,
                                              struct deploy_target *target);
/* `unlisted_id` names one more deployment to read, which CodeDeploy may not list yet; it may be "". */
CHECKED const struct error *deploy_target_read_history(struct run *run, struct deploy_target *target,
                                                       const char *unlisted_id);
/* Whether the id is a deployment's, and that one is not in the history. */
bool deploy_target_lacks(const struct deploy_target *target, const char *id);
/* Adds a deployment to a history that has been read. NULL adds nothing. */
void deploy_target_add(struct deploy_target *target, const cJSON *deployment);
/* The deployment in the history that was made with this marker, or NULL. */
const cJSON *deploy_target_find(const struct deploy_target *target, struct marker marker);
