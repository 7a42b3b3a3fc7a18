#include "bluegreen/deploy/launch.h"

#include <string.h>

#include "bluegreen/agreement.h"
#include "bluegreen/deploy/revert.h"
#include "bluegreen/propagation.h"
#include "services/deployment.h"

static struct progress read_target(struct deploy *deploy)
{
    if (deploy->spec->when == DEPLOY_TO_REVERT)
        return read_target_to_revert(deploy);
    struct progress progress = deploy_target_require(deploy->run, deploy->spec->group, &deploy->target);
    if (!is_done(progress))
        return progress;
    return done_unless(deploy_target_read_history(deploy->run, &deploy->target, deploy->launch->last_seen));
}

/* It exists already if the reply to CreateDeployment was lost, or a duplicate of this run was quicker. */
struct progress find_own_deployment(void *subject)
{
    struct deploy *deploy = subject;
    struct progress progress = read_target(deploy);
    if (!is_done(progress) || deploy->is_needless)
        return progress;
    const cJSON *own = deploy_target_find(&deploy->target, deploy->spec->marker);
    if (!own)
        return done();
    return deploy_take_up(deploy, own);
}

struct progress choose_release(void *subject)
{
    struct deploy *deploy = subject;
    struct pair *pair = &deploy->target.pair;
    if (!pair->service)
        return failed(error_new("Service %s is missing or inactive, so there is nothing to deploy to.",
                                service_title(pair->service_ref)));

    /* An old picture of the service would name an old release as the one to keep, or to go back to. */
    struct progress agreement = done();
    if (!deploy->launch->is_checked)
        agreement = await_agreement(deploy->run, pair);
    if (!is_done(agreement) && !error_is_lasting(agreement.error))
        return agreement;

    deploy->appspec = deploy->spec->appspec;
    if (deploy->spec->when == DEPLOY_TO_REVERT) {
        const struct error *error = recall_replaced_release(deploy, &deploy->appspec);
        if (error)
            return failed(error);
    }
    deploy->appspec.release = release_completed(deploy->appspec.release, release_in_service(pair->service));
    return done();
}

/* The marker records what is being replaced, so that a rollback can bring it back. */
static const char *description_of(const struct deploy *deploy)
{
    const cJSON *service = deploy->target.pair.service;
    struct release live = release_in_service(service);
    const char *deployed_by = json_text(service_primary(service), "externalId");
    struct marker marker = deploy->spec->marker;
    marker.was = live.task_definition;
    marker.at = text_format("%ld:%s", live.container_port, live.container_name);
    marker.by = is_deployment_id(deployed_by) ? deployed_by : "";
    return marker_print(marker, deploy->spec->description);
}

static cJSON *revision_of(const struct deploy *deploy)
{
    const char *definition = text_format("task-definition/%s", deploy->appspec.release.task_definition);
    const char *content = appspec_print(deploy->appspec, aws_arn(deploy->run->aws, "ecs", definition));
    cJSON *revision = json_of("revisionType", "AppSpecContent");
    json_set(revision, "appSpecContent", json_of("content", content, "sha256", text_digest(content, 64)));
    return revision;
}

static cJSON *creation_request(const struct deploy *deploy)
{
    cJSON *input = deployment_group_address(deploy->spec->group);
    json_set_text(input, "deploymentConfigName", deploy_config_name(deploy));
    json_set_text(input, "description", description_of(deploy));
    json_set(input, "revision", revision_of(deploy));

    cJSON *rollback = json_set(input, "autoRollbackConfiguration", json_with("enabled", cJSON_CreateTrue()));
    cJSON *events = json_set(rollback, "events", json_list());
    json_push_text(events, "DEPLOYMENT_FAILURE");
    json_push_text(events, "DEPLOYMENT_STOP_ON_ALARM");
    json_push_text(events, "DEPLOYMENT_STOP_ON_REQUEST");
    if (deploy->spec->ignores_alarms && json_flag(deploy->target.group, "alarmConfiguration.enabled"))
        json_set(input, "overrideAlarmConfiguration", json_parse("{\"enabled\":false,\"alarms\":[]}"));
    return input;
}

static struct progress after_refusal(struct deploy *deploy, const struct error *error)
{
    if (!error_has_code(error, "DeploymentLimitExceededException"))
        return await_new_role(deploy->run, error);
    /* The group is busy, perhaps with a duplicate's deployment. The message may be all that names it yet. */
    const char *quoted = strstr(error->message, "Deployment 'd-");
    if (quoted)
        deploy->launch->last_seen = text_field(quoted, '\'', 1);
    return again("CodeDeploy to accept another deployment");
}

struct progress create_deployment(void *subject)
{
    struct deploy *deploy = subject;
    deploy->launch->may_have_created = true;
    struct reply created = codedeploy(deploy->run->aws, "CreateDeployment", creation_request(deploy));
    if (created.error)
        return after_refusal(deploy, created.error);
    run_note(deploy->run, "Started deployment %s of %s", deployment_id(created.body),
             deploy->appspec.release.task_definition);
    deploy_watch(deploy, deployment_id(created.body));
    return done();
}
