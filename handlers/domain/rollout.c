#include "domain/rollout.h"

#include "domain/deployment_group.h"
#include "domain/service.h"

/* A rollback starts a little after the stop, and sometimes never. */
enum {
    SECONDS_FOR_A_ROLLBACK_TO_APPEAR = 60
};

struct reply rollout_describe(struct request *req, const char *id)
{
    struct reply reply = codedeploy(req->aws, "GetDeployment", json_of("deploymentId", id));
    return reply_part(reply_unless(reply, "DeploymentDoesNotExistException"), "deploymentInfo");
}

struct reply rollout_target(struct request *req, const cJSON *rollout, const cJSON *service_reference)
{
    if (text_is_one_of(json_text(rollout, "status"), TEXTS("Created", "Queued")))
        return reply_of(NULL);
    const char *target_id = text_format("%s:%s", json_text(service_reference, "ClusterName"),
                                        json_text(service_reference, "ServiceName"));
    struct reply reply = codedeploy(req->aws, "GetDeploymentTarget",
                                    json_of("deploymentId", rollout_id(rollout), "targetId", target_id));
    reply = reply_unless(reply_unless(reply, "DeploymentNotStartedException"),
                         "DeploymentTargetDoesNotExistException");
    return reply_part(reply, "deploymentTarget.ecsTarget");
}

const cJSON *rollout_green(const cJSON *target)
{
    return json_find(json_get(target, "taskSetsInfo"), "taskSetLabel", "Green");
}

const char *rollout_id(const cJSON *rollout)
{
    return json_text(rollout, "deploymentId");
}

bool rollout_is_active(const cJSON *rollout)
{
    return rollout && !text_is_one_of(json_text(rollout, "status"), TEXTS("Succeeded", "Failed", "Stopped"));
}

bool rollout_takes_another_back(const cJSON *rollout)
{
    return json_is(rollout, "creator", "codeDeployRollback");
}

/* The flag is documented, but has been seen to stay false on ECS. */
bool rollout_has_moved_traffic(const cJSON *rollout, const cJSON *target)
{
    if (!rollout_is_active(rollout))
        return json_is(rollout, "status", "Succeeded");
    return json_flag(rollout, "instanceTerminationWaitTimeStarted") || json_is(target, "status", "Succeeded");
}

static bool may_yet_roll_back(const struct request *req, const cJSON *rollout)
{
    bool would =
        json_flag(rollout, "autoRollbackConfiguration.enabled") || json_is(rollout, "status", "Stopped");
    return would && !json_is(rollout, "status", "Succeeded") && json_count(rollout, "rollbackInfo") == 0 &&
           run_now(req->run) < json_int(rollout, "completeTime") + SECONDS_FOR_A_ROLLBACK_TO_APPEAR;
}

struct reply rollout_remainder(struct request *req, const cJSON *rollout)
{
    if (rollout_is_active(rollout) || may_yet_roll_back(req, rollout))
        return reply_of(rollout);
    const char *rollback_id = json_text(rollout, "rollbackInfo.rollbackDeploymentId");
    if (!*rollback_id || rollout_takes_another_back(rollout))
        return reply_of(NULL);

    struct reply rollback = rollout_describe(req, rollback_id);
    if (json_is(rollback.body, "status", "Failed"))
        run_warn(req->run, "CodeDeploy's rollback %s failed: %s", rollback_id,
                 json_text(rollback.body, "errorInformation.message"));
    return (struct reply){rollout_is_active(rollback.body) ? rollback.body : NULL, rollback.error};
}

struct hold rollout_hold(struct request *req, struct reply found, const cJSON *service_reference)
{
    const cJSON *rollout = found.body;
    if (!rollout_is_active(rollout) || rollout_takes_another_back(rollout))
        return (struct hold){.rollout = rollout, .error = found.error};
    struct reply target = rollout_has_moved_traffic(rollout, NULL)
                              ? reply_of(NULL)
                              : rollout_target(req, rollout, service_reference);
    return (struct hold){rollout, rollout_has_moved_traffic(rollout, target.body), target.error};
}

static struct reply remainder_of(struct request *req, const char *id)
{
    struct reply rollout = rollout_describe(req, id);
    return rollout.body ? rollout_remainder(req, rollout.body) : rollout;
}

struct reply rollout_holding(struct request *req, const cJSON *group)
{
    const cJSON *last = json_get(group, "lastAttemptedDeployment");
    struct reply holder =
        last && !json_is(last, "status", "Succeeded") ? remainder_of(req, rollout_id(last)) : reply_of(NULL);
    if (holder.body || holder.error)
        return holder;

    /* Nothing promises that the group's summary is up to date while a deployment runs. */
    cJSON *input = deployment_group_address(group);
    json_set(input, "includeOnlyStatuses",
             json_parse("[\"Created\",\"Queued\",\"InProgress\",\"Baking\",\"Ready\"]"));
    struct reply ids = aws_list(req->aws, AWS_CODEDEPLOY, "ListDeployments", input, "deployments");
    return json_is_empty(ids.body) ? reply_error(ids.error) : remainder_of(req, json_text(ids.body, "0"));
}

/* The newer of the two when a deployment has added a task set; NULL while the service has only one. */
static const cJSON *newest_task_set(const cJSON *service)
{
    const cJSON *newest = NULL;
    long count = 0;
    json_each(task_set, service_task_sets(service)) {
        if (json_is(task_set, "status", "DRAINING") || json_is(task_set, "status", "INACTIVE"))
            continue;
        count++;
        if (!newest || json_number(task_set, "createdAt") > json_number(newest, "createdAt"))
            newest = task_set;
    }
    return count > 1 ? newest : NULL;
}

const char *rollout_id_of_newest_tasks(const cJSON *service)
{
    const char *id = json_text(newest_task_set(service), "externalId");
    return text_starts_with(id, "d-") ? id : "";
}

struct reply rollout_shifting(struct request *req, const cJSON *service, const cJSON *service_reference)
{
    const cJSON *newest = newest_task_set(service);
    if (!newest || !json_is(service, "deploymentController.type", "CODE_DEPLOY"))
        return reply_of(NULL);
    /* A service without task sets names no deployment; the promotion of the new tasks is all that shows. */
    const char *id = rollout_id_of_newest_tasks(service);
    if (!*id)
        return reply_of(json_is(newest, "status", "PRIMARY")
                            ? NULL
                            : json_string(text_format("the deployment of %s to move its traffic",
                                                      service_title(service_reference))));

    struct hold hold = rollout_hold(req, remainder_of(req, id), service_reference);
    /* Until the service shows the promotion, it names the wrong group as live. */
    if (hold.error || !hold.rollout || (hold.is_baking && json_is(newest, "status", "PRIMARY")))
        return reply_error(hold.error);
    return reply_of(
        json_string(text_format("deployment %s to finish shifting traffic", rollout_id(hold.rollout))));
}

static const struct error *ask_once(struct request *req, const char *operation, const cJSON *input)
{
    const char *id = json_text(input, "deploymentId");
    const char *asked = text_or(json_text(input, "deploymentWaitType"), operation);
    if (json_is(req->state, asked, id))
        return NULL;
    const struct error *error = codedeploy(req->aws, operation, input).error;
    if (!error) {
        json_set_text(req->state, asked, id);
        run_note(req->run, "Called %s for %s", operation, id);
    }
    /* Each says that the deployment has moved on, which the next look will show. */
    bool overtaken = error && text_is_one_of(error->code, TEXTS("DeploymentAlreadyCompletedException",
                                                                "InvalidDeploymentStatusException",
                                                                "DeploymentIsNotInReadyStateException"));
    return overtaken ? NULL : error;
}

const struct error *rollout_stop(struct request *req, const cJSON *rollout)
{
    if (!rollout_is_active(rollout) || rollout_takes_another_back(rollout))
        return NULL;
    cJSON *input = json_of("deploymentId", rollout_id(rollout));
    json_set_flag(input, "autoRollbackEnabled", true);
    return ask_once(req, "StopDeployment", input);
}

const struct error *rollout_end_termination_wait(struct request *req, const cJSON *rollout)
{
    return ask_once(req, "ContinueDeployment",
                    json_of("deploymentId", rollout_id(rollout), "deploymentWaitType", "TERMINATION_WAIT"));
}

const struct error *rollout_approve(struct request *req, const cJSON *rollout)
{
    return ask_once(req, "ContinueDeployment",
                    json_of("deploymentId", rollout_id(rollout), "deploymentWaitType", "READY_WAIT"));
}

const struct error *rollout_wind_up(struct request *req, struct hold hold)
{
    if (hold.error)
        return hold.error;
    return hold.is_baking ? rollout_end_termination_wait(req, hold.rollout) : rollout_stop(req, hold.rollout);
}

struct progress rollout_await(struct request *req, const char *id)
{
    struct reply holder = remainder_of(req, id);
    if (!holder.body)
        return done_unless(holder.error);
    if (rollout_is_active(holder.body) && !rollout_takes_another_back(holder.body))
        return again("deployment %s to end", id);
    return again("the rollback of deployment %s", id);
}
