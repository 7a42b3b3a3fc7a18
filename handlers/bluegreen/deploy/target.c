#include "bluegreen/deploy/target.h"

#include "bluegreen/propagation.h"
#include "services/deployment.h"

/* No copy of a request can be older than two hours and still be answered. */
enum {
    SECONDS_OF_HISTORY = 2 * 3600
};

const struct error *deploy_target_read(struct aws *aws, struct group_ref group, struct deploy_target *target)
{
    struct reply described = deployment_group_describe(aws, group);
    *target = (struct deploy_target){
        .group_ref = group,
        .group = described.body,
        .pair = pair_named(NULL, group_service(described.body)),
    };
    if (!described.body)
        return described.error;
    return pair_read_of_group(aws, described.body, &target->pair);
}

struct progress deploy_target_require(struct run *run, struct group_ref group, struct deploy_target *target)
{
    const struct error *error = deploy_target_read(run->aws, group, target);
    if (error || target->group)
        return done_unless(error);
    /* The same stack operation may have made it a moment ago. */
    struct progress progress = await_steady(run, "the deployment group", NULL);
    if (!is_done(progress))
        return progress;
    return failed(
        error_new("Deployment group %s does not exist in application %s. Check the names, and that this "
                  "resource depends on the group.",
                  group.name, group.application));
}

bool deploy_target_lacks(const struct deploy_target *target, const char *id)
{
    return is_deployment_id(id) && !json_find(target->history, "deploymentId", id);
}

void deploy_target_add(struct deploy_target *target, const cJSON *deployment)
{
    cJSON *history = json_copy(target->history);
    json_push(history, deployment);
    target->history = history;
}

/* A batch leaves out what it cannot find, and the newest deployment matters most. */
static const struct error *add_last_attempt(struct run *run, struct deploy_target *target)
{
    const char *id = deployment_id(json_get(target->group, "lastAttemptedDeployment"));
    if (!deploy_target_lacks(target, id))
        return NULL;
    struct reply last = named_deployment_describe(run, id);
    deploy_target_add(target, last.body);
    return last.error;
}

const struct error *deploy_target_read_history(struct run *run, struct deploy_target *target,
                                               const char *unlisted_id)
{
    struct reply recent =
        deployment_ids_since(run->aws, target->group_ref, run_now(run) - SECONDS_OF_HISTORY);
    if (recent.error)
        return recent.error;

    cJSON *mentioned = json_pluck(service_task_sets(target->pair.service), "externalId");
    json_push(mentioned, json_get(target->group, "lastAttemptedDeployment.deploymentId"));
    json_push(mentioned, json_get(target->group, "lastSuccessfulDeployment.deploymentId"));
    json_push_text(mentioned, unlisted_id);
    cJSON *ids = json_copy(recent.body);
    json_each(id, mentioned)
        if (is_deployment_id(json_text(id, "")))
            json_push(ids, id);

    struct reply history = deployments_describe(run->aws, json_distinct(ids, ""));
    target->history = history.body;
    if (history.error)
        return history.error;
    return add_last_attempt(run, target);
}

const cJSON *deploy_target_find(const struct deploy_target *target, struct marker marker)
{
    json_each(deployment, target->history)
        if (markers_of_same_request(marker_of(deployment), marker))
            return deployment;
    return NULL;
}
