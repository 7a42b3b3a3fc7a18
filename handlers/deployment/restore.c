#include "deployment/restore.h"

#include "deployment/launch.h"
#include "deployment/release.h"
#include "domain/rollout.h"

/* In a rollback, the old properties are those of the reverted Update. */
static const char *reverted_definition(const struct request *req)
{
    return json_text(req->old_properties, "TaskDefinition");
}

static bool runs_reverted_definition(const struct request *req, const struct site *site)
{
    return json_is(release_in_service(site->pair.service), "TaskDefinition", reverted_definition(req));
}

/* Spares the usual rollback the history, and so any permission whose lack may have failed the Update. */
static bool is_plainly_untouched(const struct request *req, const struct site *site)
{
    const cJSON *last = json_get(site->group, "lastAttemptedDeployment");
    return !site->pair.service || (json_count(service_task_sets(site->pair.service), "") <= 1 &&
                                   !rollout_is_active(last) && !runs_reverted_definition(req, site));
}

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
        if (text_equal(marker.from, own.to) && text_equal(marker.to, own.from) &&
            (!newest || json_number(rollout, "createTime") > json_number(newest, "createTime")))
            newest = rollout;
    }
    return newest;
}

static bool is_live(const struct request *req, const struct site *site, const cJSON *rollout)
{
    if (json_count(site->pair.service, "taskSets") > 0)
        return json_is(service_primary(site->pair.service), "externalId", rollout_id(rollout));
    return json_is(rollout, "status", "Succeeded") && runs_reverted_definition(req, site);
}

/* The release and hooks of that deployment, when its AppSpec is JSON that CodeDeploy holds; otherwise NULL.
 */
static struct reply release_deployed_by(struct request *req, const struct site *site, const char *id)
{
    struct reply found = *id ? reply_part(rollout_describe(req, id), "revision") : reply_of(NULL);
    if (found.body && !json_is(found.body, "revisionType", "S3")) {
        cJSON *input = json_of("applicationName", json_text(site->group, "applicationName"));
        json_set(input, "revision", found.body);
        found = reply_part(codedeploy(req->aws, "GetApplicationRevision", input), "revision");
    }
    if (error_has_kind(found.error, ERROR_FINAL) || error_has_kind(found.error, ERROR_DENIED)) {
        request_warn(req,
                     "The earlier AppSpec could not be read, so the template's settings are restored. %s",
                     found.error->message);
        return reply_of(NULL);
    }
    const char *content =
        text_or(json_text(found.body, "appSpecContent.content"), json_text(found.body, "string.content"));
    return (struct reply){release_in_appspec(content), found.error};
}

static struct progress redeploy_replaced(struct request *req, const struct site *site, struct marker reverted)
{
    struct reply earlier = release_deployed_by(req, site, reverted.by);
    if (earlier.error)
        return failed(earlier.error);

    cJSON *release = release_completed(earlier.body, req->properties);
    if (*reverted.was && *reverted.was != ':')
        json_set_text(release, "TaskDefinition", reverted.was);
    else if (*reverted.was && !earlier.body)
        json_set_text(release, "TaskDefinition",
                      text_format("%s%s", text_field(json_text(req->properties, "TaskDefinition"), ':', 0),
                                  reverted.was));
    return launch(req, site, release, json_get(earlier.body ? earlier.body : req->properties, "Hooks"));
}

static struct progress take_back(struct request *req, const struct site *site, const cJSON *reverted)
{
    /* While its old tasks run, stopping it sends the traffic back to them. */
    struct reply remainder = rollout_remainder(req, reverted);
    if (remainder.body || remainder.error) {
        const struct error *error = remainder.error ? remainder.error : rollout_stop(req, reverted);
        site_remember(req, rollout_id(reverted));
        return error ? failed(error) : again("deployment %s to be rolled back", rollout_id(reverted));
    }
    if (!is_live(req, site, reverted))
        return done();

    /* The service was read before the history, and may have been put right in between. */
    if (!json_is(reverted, "status", "Succeeded") && request_seconds_in(req, "stillLiveAt") < 2)
        return again("the service to show the rollback of %s", rollout_id(reverted));
    struct reply holder = site_holder(req, site);
    if (holder.error)
        return failed(holder.error);
    return holder.body ? launch_take_turn(req, site, holder.body)
                       : redeploy_replaced(req, site, marker_of(reverted));
}

struct progress launch_restoration(struct request *req)
{
    if (!*reverted_definition(req) ||
        text_equal(release_hash(req->properties), release_hash(req->old_properties)))
        return done();
    struct progress turn = launch_await_turn(req);
    if (!is_done(turn))
        return turn;
    struct site site;
    const struct error *error = site_read(req, req->old_properties, &site);
    if (error || !site.group)
        return done_unless(error);
    if (!json_flag(req->state, "mayHaveLaunched") && is_plainly_untouched(req, &site))
        return done();

    error = site_read_history(req, &site);
    if (error)
        return failed(error);
    const cJSON *own = site_own_deployment(req, &site);
    if (own)
        return launch_follow(req, &site, own);
    const cJSON *reverted = reverted_deployment(req, &site);
    return reverted ? take_back(req, &site, reverted) : done();
}
