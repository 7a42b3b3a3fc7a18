#include "deployment/plan.h"

#include "deployment/release.h"
#include "domain/deployment_group.h"
#include "domain/preflight.h"

struct plan plan_of_release(const struct request *req, const struct site *site)
{
    return (struct plan){
        .release = release_completed(req->properties, release_in_service(site->pair.service)),
        .hooks = json_get(req->properties, "Hooks"),
        .config_name = text_or(json_text(req->properties, "DeploymentConfigName"),
                               json_text(site->group, "deploymentConfigName")),
    };
}

/* What is restored has served before. What serves now may be failing, and be the very reason for an alarm. */
struct plan plan_of_restoration(const struct site *site, const cJSON *release, const cJSON *hooks)
{
    return (struct plan){
        .release = release_completed(release, release_in_service(site->pair.service)),
        .hooks = hooks,
        .config_name = "CodeDeployDefault.ECSAllAtOnce",
        .ignores_alarms = json_flag(site->group, "alarmConfiguration.enabled"),
    };
}

static long minutes_to_shift(const cJSON *config)
{
    const cJSON *routing = json_get(config, "trafficRoutingConfig");
    long percentage = json_int(routing, "timeBasedLinear.linearPercentage");
    long pauses = percentage > 0 ? 99 / percentage : 0;
    return json_int(routing, "timeBasedCanary.canaryInterval") +
           pauses * json_int(routing, "timeBasedLinear.linearInterval");
}

/* `patient` names what sits out the termination wait, if anything does. */
static const struct error *check_time(const struct request *req, const struct site *site, const cJSON *config,
                                      const char *patient)
{
    long baking = patient ? group_termination_minutes(site->group) : 0;
    long shifting = minutes_to_shift(config);
    if (shifting + baking == 0 || 60 * (shifting + baking) < run_seconds_left(req->run))
        return NULL;

    const char *needs = text_format("shifting traffic takes %s", text_count(shifting, "minute"));
    if (baking)
        needs = text_format("%s and the termination wait %s, which %s waits for", needs,
                            text_count(baking, "minute"), patient);
    return error_new("The deployment cannot finish in the %s left, so it was not started: %s. Shorten that, "
                     "or raise TimeoutMinutes (at most 55), ServiceTimeout or the provider's timeout.",
                     text_count(run_seconds_left(req->run) / 60, "minute"), needs);
}

const struct error *plan_vet(struct request *req, const struct site *site, const struct plan *plan,
                             bool traffic_is_settled)
{
    if (req->is_rollback)
        return NULL;
    struct reply config = deployment_config_describe(req, plan->config_name);
    const struct error *error = preflight_excuse(req, config.error);
    if (!error)
        error = preflight_run(req, (struct preflight){.group = site->group,
                                                      .pair = traffic_is_settled ? &site->pair : NULL,
                                                      .release = plan->release,
                                                      .config = config.body,
                                                      .traffic_must_be_right = true});
    if (error || json_is(req->properties, "WaitFor", "None"))
        return error;
    return check_time(req, site, config.body,
                      json_is(req->properties, "WaitFor", "Succeeded") ? "WaitFor: Succeeded" : NULL);
}

const struct error *plan_vet_for_surge(struct request *req, const struct site *site, const struct plan *plan)
{
    if (req->is_rollback)
        return NULL;
    struct reply config = deployment_config_describe(req, plan->config_name);
    const struct error *error = preflight_excuse(req, config.error);
    return error ? error : check_time(req, site, config.body, "surge");
}

static const char *description_of(const struct request *req, const struct site *site)
{
    const cJSON *live = release_in_service(site->pair.service);
    const char *deployed_by = json_text(service_primary(site->pair.service), "externalId");
    struct marker marker = request_marker(req);
    marker.was = json_text(live, "TaskDefinition");
    marker.at = text_format("%ld:%s", json_int(live, "ContainerPort"), json_text(live, "ContainerName"));
    marker.by = text_starts_with(deployed_by, "d-") ? deployed_by : "";
    return marker_print(marker, json_text(req->properties, "Description"));
}

static cJSON *revision_of(const struct request *req, const struct plan *plan)
{
    const char *definition = text_format("task-definition/%s", json_text(plan->release, "TaskDefinition"));
    const char *appspec = appspec_of(plan->release, aws_arn(req->aws, "ecs", definition), plan->hooks);
    cJSON *revision = json_of("revisionType", "AppSpecContent");
    json_set(revision, "appSpecContent", json_of("content", appspec, "sha256", text_digest(appspec, 64)));
    return revision;
}

cJSON *plan_request(const struct request *req, const struct site *site, const struct plan *plan)
{
    cJSON *input = deployment_group_address(site->group);
    json_set_text(input, "deploymentConfigName", plan->config_name);
    json_set_text(input, "description", description_of(req, site));
    json_set(input, "revision", revision_of(req, plan));

    cJSON *rollback = json_set(input, "autoRollbackConfiguration", json_with("enabled", cJSON_CreateTrue()));
    cJSON *events = json_set(rollback, "events", json_list());
    json_push_text(events, "DEPLOYMENT_FAILURE");
    json_push_text(events, "DEPLOYMENT_STOP_ON_ALARM");
    json_push_text(events, "DEPLOYMENT_STOP_ON_REQUEST");
    if (plan->ignores_alarms)
        json_set(input, "overrideAlarmConfiguration", json_parse("{\"enabled\":false,\"alarms\":[]}"));
    return input;
}
