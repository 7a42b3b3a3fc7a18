#include "deployment/restore.h"

#include <stdlib.h>

#include "deployment/launch.h"
#include "deployment/release.h"
#include "deployment/state.h"
#include "domain/rollout.h"

/* In a rollback, the old properties are those of the reverted Update. */
static const char *reverted_definition(const struct request *req)
{
    return json_text(req->old_properties, "TaskDefinition");
}

static bool is_reverted_definition(const struct request *req, const cJSON *task_set)
{
    return text_equal(task_definition_name(json_text(task_set, "taskDefinition")), reverted_definition(req));
}

/* The permission that is missing may be what failed the Update, before it could deploy. */
static struct progress without_history(struct request *req, const struct site *site,
                                       const struct error *error)
{
    const cJSON *task_sets = service_task_sets(site->pair.service);
    json_each(task_set, task_sets)
        if (is_reverted_definition(req, task_set))
            return failed(error);
    if (error->kind != ERROR_DENIED)
        return failed(error);
    run_warn(req->run, "No deployment was rolled back, and no task set runs the reverted release. %s",
             error->message);
    return done();
}

/* Only this resource's latest release can be the reverted Update's: an older one may have the same hashes. */
static const cJSON *reverted_deployment(const struct request *req, const struct site *site)
{
    struct marker own = request_marker(req);
    const cJSON *newest = NULL;
    json_each(rollout, site->history) {
        struct marker marker = marker_of(rollout);
        if (!text_equal(marker.owner, own.owner) || !text_equal(marker.kind, MARKER_RELEASE))
            continue;
        /* This is no rollback at all, but a copy of a forward request that arrived after it had failed. */
        if (text_equal(marker.request, own.request) && text_equal(marker.from, own.from) &&
            text_equal(marker.to, own.to))
            return NULL;
        if (!newest || json_number(rollout, "createTime") > json_number(newest, "createTime"))
            newest = rollout;
    }
    struct marker latest = marker_of(newest);
    return text_equal(latest.from, own.to) && text_equal(latest.to, own.from) ? newest : NULL;
}

/* When the group, pair or service may not be read, the history can still show that nothing was deployed. */
static struct progress without_site(struct request *req, struct site *site, const struct error *error)
{
    struct progress progress = request_outlast_denial(req, failed(error));
    if (!error_has_kind(progress.error, ERROR_DENIED))
        return progress;
    if (!site->group)
        site->group = json_of("applicationName", json_text(site_properties(req), "ApplicationName"),
                              "deploymentGroupName", json_text(site_properties(req), "DeploymentGroupName"));
    const struct error *unread = site_read_history(req, site);
    bool may_have_deployed = unread || reverted_deployment(req, site);
    return may_have_deployed ? progress : done();
}

static bool is_live(const struct request *req, const struct site *site, const cJSON *rollout)
{
    if (json_count(site->pair.service, "taskSets") > 0)
        return json_is(service_primary(site->pair.service), "externalId", rollout_id(rollout));
    return json_is(rollout, "status", "Succeeded") &&
           is_reverted_definition(req, service_primary(site->pair.service));
}

/* That deployment's release and hooks; NULL unless its AppSpec is JSON that CodeDeploy holds. */
static struct reply release_deployed_by(struct request *req, const struct site *site, const char *id)
{
    struct reply found = *id ? reply_part(rollout_describe(req, id), "revision") : reply_of(NULL);
    if (found.body && !json_is(found.body, "revisionType", "S3")) {
        cJSON *input = json_of("applicationName", json_text(site->group, "applicationName"));
        json_set(input, "revision", found.body);
        found = reply_part(codedeploy(req->aws, "GetApplicationRevision", input), "revision");
    }
    if (found.error && (found.error->kind == ERROR_FINAL || found.error->kind == ERROR_DENIED)) {
        run_warn(req->run,
                 "The earlier AppSpec could not be read, so the template's settings are restored. %s",
                 found.error->message);
        return reply_of(NULL);
    }
    const char *content =
        text_or(json_text(found.body, "appSpecContent.content"), json_text(found.body, "string.content"));
    const cJSON *release = release_in_appspec(content);
    if (found.body && !release)
        run_warn(req->run,
                 "The earlier AppSpec is YAML or in S3, so its task definition is restored with the "
                 "template's settings and hooks.");
    return (struct reply){release, found.error};
}

/* What the marker says of the release that was replaced. A very long family is taken to be the template's. */
static cJSON *release_in_marker(const struct request *req, struct marker marker, bool has_appspec)
{
    cJSON *release = json_of("ContainerName", text_or(text_field(marker.at, ':', 1), NULL));
    if (json_get(release, "ContainerName"))
        json_set_int(release, "ContainerPort", strtol(marker.at, NULL, 10));
    const char *family = text_field(json_text(req->properties, "TaskDefinition"), ':', 0);
    if (*marker.was && (*marker.was != ':' || !has_appspec))
        json_set_text(release, "TaskDefinition",
                      text_format("%s%s", *marker.was == ':' ? family : "", marker.was));
    return release;
}

/* No template has an earlier value for a setting that the reverted Update added. The service may. */
static void restore_added_settings(struct request *req, const struct site *site, cJSON *release)
{
    const cJSON *original = release_of(schema_absorb(deployment_properties, site->pair.service));
    json_each(setting, release_of(req->old_properties)) {
        const cJSON *first = json_get(original, setting->string);
        if (json_get(release, setting->string) || text_equal(setting->string, "ForceToken"))
            continue;
        if (first && !json_alike(first, setting))
            json_set(release, setting->string, first);
        else
            run_warn(req->run, "The earlier %s is not recorded anywhere, so the reverted one stays.",
                     setting->string);
    }
}

static struct progress redeploy_replaced(struct request *req, const struct site *site, struct marker reverted)
{
    struct reply earlier = release_deployed_by(req, site, reverted.by);
    if (earlier.error)
        return failed(earlier.error);
    cJSON *release = release_completed(release_in_marker(req, reverted, earlier.body),
                                       release_completed(earlier.body, req->properties));
    restore_added_settings(req, site, release);
    const cJSON *hooks = json_get(earlier.body ? earlier.body : req->properties, "Hooks");
    return launch(req, site, plan_of_restoration(site, release, hooks));
}

static bool is_restoration_under_way(const struct request *req, const cJSON *rollout)
{
    struct marker own = request_marker(req);
    struct marker marker = marker_of(rollout);
    return rollout_is_active(rollout) && text_equal(marker.owner, own.owner) &&
           text_equal(marker.kind, own.kind) && text_equal(marker.from, own.from) &&
           text_equal(marker.to, own.to);
}

static struct progress take_back(struct request *req, const struct site *site, const cJSON *reverted)
{
    /* While its old tasks run, stopping it sends the traffic back to them. */
    struct reply remainder = rollout_remainder(req, reverted);
    if (remainder.body || remainder.error) {
        const struct error *error = remainder.error ? remainder.error : rollout_stop(req, reverted);
        json_set_text(req->state, LAST_SEEN, rollout_id(reverted));
        return error ? failed(error) : again("deployment %s to be rolled back", rollout_id(reverted));
    }
    if (!is_live(req, site, reverted))
        return done();

    /* The service was read before the history, and may have been put right in between. */
    if (!json_is(reverted, "status", "Succeeded") && request_seconds_in(req, STILL_LIVE_AT) < 2)
        return again("the service to show the rollback of %s", rollout_id(reverted));
    struct reply holder = site_holder(req, site);
    if (holder.error)
        return failed(holder.error);
    /* ContinueUpdateRollback is a new request for the same work. */
    if (is_restoration_under_way(req, holder.body))
        return launch_follow(req, site, holder.body);
    return holder.body ? launch_take_turn(req, site, holder.body)
                       : redeploy_replaced(req, site, marker_of(reverted));
}

struct progress launch_restoration(struct request *req)
{
    if (!*reverted_definition(req) ||
        text_equal(release_hash(req->properties), release_hash(req->old_properties)))
        return done();
    struct progress turn = launch_rest(req);
    if (!is_done(turn))
        return turn;
    struct site site;
    const struct error *error = site_read(req, site_properties(req), &site);
    if (error)
        return without_site(req, &site, error);
    if (!site.pair.service)
        return done();
    error = site_read_history(req, &site);
    if (error)
        return without_history(req, &site, error);
    const cJSON *own = site_own_deployment(req, &site);
    if (own)
        return launch_follow(req, &site, own);
    const cJSON *reverted = reverted_deployment(req, &site);
    return reverted ? take_back(req, &site, reverted) : done();
}
