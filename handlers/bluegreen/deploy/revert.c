#include "bluegreen/deploy/revert.h"

#include <stdlib.h>

#include "bluegreen/blocking_deployment.h"
#include "bluegreen/deploy/lineage.h"
#include "bluegreen/propagation.h"
#include "services/task_definition.h"

/* A later revision may be a copy of it, with the images that were kept. */
static bool runs_reverted_definition(const struct deploy *deploy, const cJSON *task_set)
{
    const char *running = task_definition_name(json_text(task_set, "taskDefinition"));
    const char *reverted = deploy->spec->reverted.task_definition;
    if (deploy->spec->live_images == IMAGES_KEEP && task_definition_is_later(running, reverted))
        return true;
    return text_equal(running, reverted);
}

static const struct error *read_history(struct deploy *deploy)
{
    return deploy_target_read_history(deploy->run, &deploy->target, deploy->launch->last_seen);
}

/* When the group, pair or service may not be read, the history can still show that nothing was deployed. */
static struct progress without_target(struct deploy *deploy, const struct error *error)
{
    if (error->kind != ERROR_DENIED)
        return failed(error);
    const struct error *unread = read_history(deploy);
    if (error_calls_for_another_look(unread))
        return failed(unread);
    if (unread || !reply_is_empty(deployments_to_revert(deploy)))
        return failed(error);
    return deploy_nothing(deploy);
}

/* When the history may not be read, the service can still show that nothing was deployed. */
static struct progress without_history(struct deploy *deploy, const struct error *error)
{
    if (error->kind != ERROR_DENIED)
        return failed(error);
    json_each(task_set, service_task_sets(deploy->target.pair.service))
        if (runs_reverted_definition(deploy, task_set))
            return failed(error);
    run_warn(deploy->run, "No deployment was rolled back, and no task set runs the reverted release. %s",
             error->message);
    return deploy_nothing(deploy);
}

/* A missing group or permission may be the very thing that kept the reverted release from being deployed. */
struct progress read_target_to_revert(struct deploy *deploy)
{
    const struct error *error = deploy_target_read(deploy->run->aws, deploy->spec->group, &deploy->target);
    if (error)
        return without_target(deploy, error);
    if (!deploy->target.pair.service)
        return deploy_nothing(deploy);
    error = read_history(deploy);
    if (error)
        return without_history(deploy, error);
    return done();
}

static bool is_live(const struct deploy *deploy, const cJSON *deployment)
{
    const cJSON *service = deploy->target.pair.service;
    if (json_count(service, "taskSets") > 0)
        return json_is(service_primary(service), "externalId", deployment_id(deployment));
    if (!deployment_has_succeeded(deployment))
        return false;
    return json_is(deploy->target.group, "lastSuccessfulDeployment.deploymentId",
                   deployment_id(deployment)) ||
           runs_reverted_definition(deploy, service_primary(service));
}

static const cJSON *live_among(const struct deploy *deploy, const cJSON *deployments)
{
    json_each(deployment, deployments)
        if (is_live(deploy, deployment))
            return deployment;
    return NULL;
}

static struct progress stop_and_await(struct deploy *deploy, const cJSON *deployment)
{
    struct reply blocking = blocking_after(deploy->run, deployment);
    if (reply_is_empty(blocking))
        return done();
    deploy->launch->last_seen = deployment_id(deployment);
    if (blocking.error)
        return failed(blocking.error);
    const struct error *error = deploy_stop_earlier(deploy, deploy->target.group, deployment);
    if (error)
        return failed(error);
    return again("deployment %s to be rolled back", deployment_id(deployment));
}

/* If the last of all deployments succeeded, a service that does not show it may be an old picture. */
static struct progress confirm_that_it_is_not_live(struct deploy *deploy, const cJSON *newest)
{
    bool is_the_last_word = deployment_has_succeeded(newest);
    json_each(deployment, deploy->target.history)
        if (deployment_is_newer(deployment, newest) && !deployment_has_failed(deployment))
            is_the_last_word = false;
    if (is_the_last_word) {
        struct progress progress = await_steady(deploy->run, "the service's release", NULL);
        if (!is_done(progress))
            return progress;
    }
    return deploy_nothing(deploy);
}

struct progress stop_reverted(void *subject)
{
    struct deploy *deploy = subject;
    struct reply reverted = deployments_to_revert(deploy);
    if (reverted.error)
        return failed(reverted.error);
    if (!reverted.body)
        return deploy_nothing(deploy);
    struct progress progress = stop_and_await(deploy, json_first(reverted.body));
    if (!is_done(progress))
        return progress;

    const cJSON *foreign = foreign_successor(deploy, reverted.body);
    if (foreign)
        run_warn(deploy->run,
                 "The rollback goes back no further than deployment %s, which this resource did not make. "
                 "That release may have settings which the stack has taken back.",
                 deployment_id(foreign));
    const cJSON *live = live_among(deploy, reverted.body);
    if (!live)
        return confirm_that_it_is_not_live(deploy, json_first(reverted.body));
    /* The service was read before the history, and CodeDeploy may have put it right in between. */
    if (deployment_has_failed(live) && may_await_change(deploy->run, &deploy->launch->still_live_at))
        return again("the service to show the rollback of %s", deployment_id(live));
    deploy->reverted = first_in_line(reverted.body, live);
    return done();
}

/* `is_found` is set only if that deployment's AppSpec is JSON that CodeDeploy holds. */
static const struct error *read_appspec(struct deploy *deploy, const char *id, struct appspec *appspec,
                                        bool *is_found)
{
    if (!*id)
        return NULL;
    struct reply revision = deployment_revision(deploy->run->aws, deploy->spec->group.application, id);
    if (error_is_lasting(revision.error)) {
        run_warn(deploy->run,
                 "The earlier AppSpec could not be read, so the template's settings are restored. %s",
                 revision.error->message);
        return NULL;
    }
    if (!revision.body)
        return revision.error;

    *is_found = appspec_parse(revision_content(revision.body), appspec);
    if (!*is_found)
        run_warn(deploy->run,
                 "The earlier AppSpec is YAML or in S3, so its task definition is restored with the "
                 "template's settings and hooks.");
    return NULL;
}

static struct release release_in_marker(const struct deploy *deploy, struct marker marker, bool has_appspec)
{
    struct release release = release_described(NULL, NULL);
    release.container_name = text_field(marker.at, ':', 1);
    if (*release.container_name)
        release.container_port = strtol(marker.at, NULL, 10);

    /* A marker has no room for a very long family. The AppSpec has it, or else it is taken to be unchanged.
     */
    if (*marker.was != ':' || !has_appspec)
        release.task_definition =
            marker_replaced_definition(marker, deploy->spec->appspec.release.task_definition);
    return release;
}

static void warn_that_it_stays(struct deploy *deploy, const char *setting)
{
    run_warn(deploy->run, "The earlier %s is not recorded anywhere, so the reverted one stays.", setting);
}

/* A setting that the reverted release added has no earlier value, unless the service has kept its first. */
static void recall_added_settings(struct deploy *deploy, struct release *release)
{
    struct release reverted = deploy->spec->reverted;
    struct release first = release_described(deploy->target.pair.service, NULL);
    if (*reverted.container_name && !*release->container_name)
        warn_that_it_stays(deploy, "ContainerName");
    if (reverted.container_port && !release->container_port)
        warn_that_it_stays(deploy, "ContainerPort");

    if (reverted.network && !release->network) {
        if (first.network && !json_alike(first.network, reverted.network))
            release->network = first.network;
        else
            warn_that_it_stays(deploy, "NetworkConfiguration");
    }
    if (*reverted.platform_version && !*release->platform_version) {
        if (*first.platform_version && !text_equal(first.platform_version, reverted.platform_version))
            release->platform_version = first.platform_version;
        else
            warn_that_it_stays(deploy, "PlatformVersion");
    }
    if (reverted.strategy && !release->strategy) {
        if (first.strategy && !json_alike(first.strategy, reverted.strategy))
            release->strategy = first.strategy;
        else
            warn_that_it_stays(deploy, "CapacityProviderStrategy");
    }
}

const struct error *recall_replaced_release(struct deploy *deploy, struct appspec *appspec)
{
    struct marker marker = marker_of(deploy->reverted);
    struct appspec earlier;
    bool has_appspec = false;
    const struct error *error = read_appspec(deploy, marker.by, &earlier, &has_appspec);
    if (error)
        return error;
    if (has_appspec) {
        appspec->release = release_completed(earlier.release, appspec->release);
        appspec->hooks = earlier.hooks;
    }
    appspec->release = release_completed(release_in_marker(deploy, marker, has_appspec), appspec->release);
    recall_added_settings(deploy, &appspec->release);
    return NULL;
}
