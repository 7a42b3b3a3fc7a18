#include "bluegreen/blocking_deployment.h"

#include "bluegreen/propagation.h"

/* A rollback starts a little after the stop, and sometimes never. */
enum {
    SECONDS_FOR_A_ROLLBACK_TO_APPEAR = 60
};

static bool may_yet_roll_back(const struct run *run, const cJSON *deployment)
{
    if (deployment_has_succeeded(deployment) || json_count(deployment, "rollbackInfo") > 0)
        return false;
    if (!json_flag(deployment, "autoRollbackConfiguration.enabled") &&
        !json_is(deployment, "status", "Stopped"))
        return false;
    return run_now(run) < json_int(deployment, "completeTime") + SECONDS_FOR_A_ROLLBACK_TO_APPEAR;
}

struct reply blocking_after(struct run *run, const cJSON *deployment)
{
    if (deployment_is_active(deployment) || may_yet_roll_back(run, deployment))
        return reply_of(deployment);
    const char *rollback_id = json_text(deployment, "rollbackInfo.rollbackDeploymentId");
    if (!*rollback_id || deployment_is_rollback(deployment))
        return reply_of(NULL);

    struct reply rollback = named_deployment_describe(run, rollback_id);
    if (json_is(rollback.body, "status", "Failed"))
        run_warn(run, "CodeDeploy's rollback %s failed: %s", rollback_id,
                 json_text(rollback.body, "errorInformation.message"));
    if (!deployment_is_active(rollback.body))
        return reply_error(rollback.error);
    return rollback;
}

struct reply blocking_after_id(struct run *run, const char *id)
{
    struct reply deployment = named_deployment_describe(run, id);
    if (!deployment.body)
        return deployment;
    return blocking_after(run, deployment.body);
}

struct reply blocking_among(struct run *run, const cJSON *deployments)
{
    const cJSON *newest = NULL;
    json_each(deployment, deployments) {
        if (deployment_is_active(deployment))
            return reply_of(deployment);
        if (deployment_is_newer(deployment, newest))
            newest = deployment;
    }
    return blocking_after(run, newest);
}

struct reply blocking_in_group(struct run *run, const cJSON *group)
{
    const cJSON *last = json_get(group, "lastAttemptedDeployment");
    if (last && !deployment_has_succeeded(last)) {
        struct reply blocking = blocking_after_id(run, deployment_id(last));
        if (blocking.body || blocking.error)
            return blocking;
    }
    /* Nothing promises that the group's summary is up to date while a deployment runs. */
    struct reply ids = deployment_ids_active(run->aws, group_ref_of(group));
    if (json_is_empty(ids.body))
        return reply_error(ids.error);
    return blocking_after_id(run, json_text(ids.body, "0"));
}

struct blocking_deployment blocking_examine(struct run *run, struct reply found, struct service_ref service)
{
    if (!deployment_is_going_forward(found.body))
        return (struct blocking_deployment){.deployment = found.body, .error = found.error};
    if (deployment_has_moved_traffic(found.body, NULL))
        return (struct blocking_deployment){.deployment = found.body, .is_in_termination_wait = true};
    struct reply target = deployment_target(run->aws, found.body, service);
    return (struct blocking_deployment){found.body, deployment_has_moved_traffic(found.body, target.body),
                                        target.error};
}

struct progress await_deployment_end(struct run *run, const char *id)
{
    struct reply blocking = blocking_after_id(run, id);
    if (!blocking.body)
        return done_unless(blocking.error);
    if (deployment_is_going_forward(blocking.body))
        return again("deployment %s to end", id);
    return again("the rollback of deployment %s", id);
}
