#include "deployment/launch.h"

#include <string.h>

#include "capacity/capacity.h"
#include "deployment/release.h"
#include "deployment/watch.h"
#include "domain/preflight.h"
#include "domain/rollout.h"

#define ALL_AT_ONCE "CodeDeployDefault.ECSAllAtOnce"

struct progress launch_await_turn(struct request *req)
{
    const char *id = json_text(req->state, "inTheWay");
    struct progress progress = *id ? rollout_await(req, id) : done();
    if (is_done(progress))
        json_set(req->state, "inTheWay", NULL);
    return progress;
}

struct progress launch_take_turn(struct request *req, const struct site *site, const cJSON *holder)
{
    const char *id = rollout_id(holder);
    bool is_own = text_equal(marker_of(holder).owner, req->owner);
    bool is_winding_down = !rollout_is_active(holder) || rollout_is_rollback(holder);
    if (!is_own && !is_winding_down && !req->is_rollback &&
        json_is(req->properties, "OnActiveDeployment", "Fail"))
        return failed(error_new(
            "Deployment %s, which this resource did not start, is active in group %s. Try again when it has "
            "ended, or set OnActiveDeployment: Wait.",
            id, json_text(site->group, "deploymentGroupName")));

    const struct error *error = is_own ? rollout_wind_up(req, holder, site->pair.service_reference) : NULL;
    if (error)
        return failed(error);
    /* An own deployment that has not ended may need winding up again, at its next stage. */
    if (is_own && !is_winding_down)
        return again("this resource's earlier deployment %s to end", id);
    json_set_text(req->state, "inTheWay", id);
    return again("deployment %s to end", id);
}

static long minutes_to_shift(const cJSON *config)
{
    const cJSON *routing = json_get(config, "trafficRoutingConfig");
    long percentage = json_int(routing, "timeBasedLinear.linearPercentage");
    long pauses = percentage > 0 ? 99 / percentage : 0;
    return json_int(routing, "timeBasedCanary.canaryInterval") +
           pauses * json_int(routing, "timeBasedLinear.linearInterval");
}

static const struct error *check_time(struct request *req, const struct site *site, const cJSON *config,
                                      bool surges)
{
    if (json_is(req->properties, "WaitFor", "None") && !surges)
        return NULL;
    long shifting = minutes_to_shift(config);
    long baking = 0;
    if (surges || json_is(req->properties, "WaitFor", "Succeeded"))
        baking =
            json_int(site->group, "blueGreenDeploymentConfiguration."
                                  "terminateBlueInstancesOnDeploymentSuccess.terminationWaitTimeInMinutes");
    if (shifting + baking == 0 || 60 * (shifting + baking) < request_seconds_left(req))
        return NULL;

    const char *wait =
        baking ? text_format(" and the termination wait %s, which %s waits for", text_count(baking, "minute"),
                             surges ? "surge" : "WaitFor: Succeeded")
               : "";
    return error_new("The deployment cannot finish in the %s left, so it was not started: shifting traffic "
                     "takes %s%s. Shorten "
                     "that, or raise TimeoutMinutes (at most 55), ServiceTimeout or the provider's timeout.",
                     text_count(request_seconds_left(req) / 60, "minute"), text_count(shifting, "minute"),
                     wait);
}

static const char *config_name(const struct request *req, const struct site *site)
{
    /* What a rollback restores has served before, and what serves now may be failing. */
    if (req->is_rollback)
        return ALL_AT_ONCE;
    return text_or(json_text(req->properties, "DeploymentConfigName"),
                   json_text(site->group, "deploymentConfigName"));
}

static struct progress prepare(struct request *req, const struct site *site, const cJSON *release)
{
    struct reply config =
        req->is_rollback ? reply_of(NULL) : deployment_config_describe(req, config_name(req, site));
    const struct error *error = preflight_excuse(req, config.error);
    /* Not again while instances join: a check that passed is not worth its calls on every poll. */
    bool is_borrowing = json_flag(req->state, "borrowing");
    if (!error && !is_borrowing)
        error = preflight_run(req, (struct preflight){site->group, &site->pair, release, config.body,
                                                      .traffic_must_be_right = true});
    if (!error && !is_borrowing && !req->is_rollback)
        error = check_time(req, site, config.body, false);
    if (error)
        return failed(error);

    struct room room;
    error = capacity_survey(req, &site->pair, release, &room);
    if (!error && room.needs_surge && !is_borrowing && !req->is_rollback)
        error = check_time(req, site, config.body, true);
    if (error)
        return failed(error);
    json_set_flag(req->state, "borrowing", is_borrowing || room.needs_surge);
    return capacity_secure(req, &room);
}

static cJSON *deployment_input(struct request *req, const struct site *site, const cJSON *release,
                               const cJSON *hooks)
{
    const cJSON *primary = service_primary(site->pair.service);
    struct marker marker = request_marker(req);
    marker.was = task_definition_name(json_text(primary, "taskDefinition"));
    marker.by = text_starts_with(json_text(primary, "externalId"), "d-")
                    ? text_shorten(json_text(primary, "externalId"), 20)
                    : "";

    const char *definition =
        aws_arn(req->aws, "ecs", text_format("task-definition/%s", json_text(release, "TaskDefinition")));
    const char *appspec = appspec_of(release, definition, hooks);
    cJSON *revision = json_of("revisionType", "AppSpecContent");
    json_set(revision, "appSpecContent", json_of("content", appspec, "sha256", text_digest(appspec, 64)));

    cJSON *input =
        json_of("applicationName", json_text(site->group, "applicationName"), "deploymentGroupName",
                json_text(site->group, "deploymentGroupName"), "deploymentConfigName", config_name(req, site),
                "description", marker_print(marker, json_text(req->properties, "Description")));
    json_set(input, "revision", revision);
    json_set(input, "autoRollbackConfiguration",
             json_parse("{\"enabled\":true,\"events\":[\"DEPLOYMENT_FAILURE\",\"DEPLOYMENT_STOP_ON_ALARM\","
                        "\"DEPLOYMENT_STOP_ON_REQUEST\"]}"));
    /* The release that is being taken back may be the very reason that an alarm is firing. */
    if (req->is_rollback && json_flag(site->group, "alarmConfiguration.enabled"))
        json_set(input, "overrideAlarmConfiguration", json_parse("{\"enabled\":false,\"alarms\":[]}"));
    return input;
}

static struct progress after_refusal(struct request *req, const struct error *error)
{
    if (!error_has_code(error, "DeploymentLimitExceededException"))
        return await_new_role(req, error);
    /* The group is busy, perhaps with a duplicate's deployment. The message may be all that names it yet. */
    const char *quoted = strstr(error->message, "Deployment 'd-");
    if (quoted)
        site_remember(req, text_field(quoted, '\'', 1));
    return again("CodeDeploy to accept another deployment");
}

struct progress launch(struct request *req, const struct site *site, const cJSON *release, const cJSON *hooks)
{
    if (!site->pair.service)
        return failed(error_new("Service %s is missing or inactive, so there is nothing to deploy to.",
                                service_title(site->pair.service_reference)));
    release = release_completed(release, release_in_service(site->pair.service));
    struct progress progress = prepare(req, site, release);
    /* A duplicate's deployment that has just begun looks like a fault to the checks. One more look tells. */
    if (error_has_kind(progress.error, ERROR_FINAL) && !json_flag(req->state, "refusedOnce")) {
        json_set_flag(req->state, "refusedOnce", true);
        return look_again();
    }
    if (!is_done(progress))
        return progress;

    json_set_flag(req->state, "mayHaveLaunched", true);
    struct reply created =
        codedeploy(req->aws, "CreateDeployment", deployment_input(req, site, release, hooks));
    if (created.error)
        return after_refusal(req, created.error);
    request_note(req, "Started deployment %s of %s", rollout_id(created.body),
                 json_text(release, "TaskDefinition"));
    watch_begin(req, site, rollout_id(created.body));
    return done();
}

struct progress launch_follow(struct request *req, const struct site *site, const cJSON *own)
{
    const struct error *error = capacity_notice_loan(req);
    if (!error)
        watch_begin(req, site, rollout_id(own));
    return done_unless(error);
}

static bool may_need_deploying(const struct request *req)
{
    if (req->type == REQUEST_CREATE)
        return json_flag(req->properties, "DeployOnCreate");
    return !text_equal(release_hash(req->properties), release_hash(req->old_properties));
}

static struct progress launch_if_needed(struct request *req, const struct site *site)
{
    struct reply holder = site_holder(req, site);
    bool baking = false;
    const struct error *error =
        holder.body ? rollout_is_baking(req, holder.body, site->pair.service_reference, &baking)
                    : holder.error;
    if (error)
        return failed(error);

    /* What is live is settled only when nothing is under way, or only a termination wait. */
    bool is_needed =
        release_needs_deploying(req->properties, req->old_properties, release_in_service(site->pair.service));
    if (holder.body && (is_needed || !baking))
        return launch_take_turn(req, site, holder.body);
    return is_needed ? launch(req, site, release_of(req->properties), json_get(req->properties, "Hooks"))
                     : done();
}

struct progress launch_release(struct request *req)
{
    struct progress progress = launch_await_turn(req);
    if (!may_need_deploying(req) || !is_done(progress))
        return progress;

    struct site site;
    const struct error *error = site_require(req, &site);
    if (!error)
        error = site_read_history(req, &site);
    if (error)
        return failed(error);
    const cJSON *own = site_own_deployment(req, &site);
    if (!own)
        return launch_if_needed(req, &site);
    return launch_follow(req, &site, own);
}
