#include "bluegreen/deploy/lineage.h"

#include "services/deployment.h"
#include "services/task_definition.h"

enum {
    MOST_LINKS_FOLLOWED = 20
};

static cJSON *own_newest_first(const struct deploy *deploy)
{
    cJSON *unsorted = json_list();
    json_each(deployment, deploy->target.history)
        if (is_marked_by(deployment, deploy->spec->marker.owner))
            json_push(unsorted, deployment);

    cJSON *sorted = json_list();
    while (!json_is_empty(unsorted)) {
        cJSON *newest = NULL;
        json_each_editable(deployment, unsorted)
            if (deployment_is_newer(deployment, newest))
                newest = deployment;
        json_push(sorted, cJSON_DetachItemViaPointer(unsorted, newest));
    }
    return sorted;
}

static bool is_release(struct marker marker)
{
    return text_equal(marker.kind, MARKER_RELEASE);
}

/* The history reaches back only two hours. A deployment that is not the owner's is read too, and does no
 * harm. */
static struct reply add_to_history(struct deploy *deploy, const char *id)
{
    if (!deploy_target_lacks(&deploy->target, id))
        return reply_of(NULL);
    struct reply deployment =
        reply_unless(deployment_describe(deploy->run->aws, id), "InvalidDeploymentIdException");
    deploy_target_add(&deploy->target, deployment.body);
    return deployment;
}

/* What one look at the history shows. */
struct span {
    cJSON *deployments;
    bool has_reverted; /* one of them deployed the release that is being reverted */
    bool has_start;    /* the oldest of them left the release that is to come back */
    bool is_closed;    /* older deployments cannot belong to it */
};

static bool leaves_release_to_restore(const struct deploy *deploy, struct marker marker)
{
    const struct deploy_spec *spec = deploy->spec;
    if (text_equal(marker.from, spec->marker.to))
        return true;
    /* The first of several updates may have changed the release in a way that needed no deployment. */
    return text_equal(marker.was, spec->appspec.release.task_definition) &&
           !text_equal(marker.was, spec->reverted.task_definition);
}

static struct span span_in_history(const struct deploy *deploy)
{
    struct marker own = deploy->spec->marker;
    struct span span = {.deployments = json_list()};
    json_each(deployment, own_newest_first(deploy)) {
        struct marker marker = marker_of(deployment);
        bool asks_for_the_same = text_equal(marker.to, own.to);
        if (asks_for_the_same && !is_release(marker))
            continue;
        /* This request made it and took it back, before it knew itself to be a rollback. */
        if (asks_for_the_same && text_equal(marker.request, own.request) && deployment_has_failed(deployment))
            continue;
        /* Older ones may have the same hashes, but were superseded by this one and not by what is reverted.
         */
        if (asks_for_the_same) {
            span.is_closed = true;
            return span;
        }
        json_push(span.deployments, deployment);
        if (text_equal(marker.to, own.from))
            span.has_reverted = true;
        if (is_release(marker) && leaves_release_to_restore(deploy, marker)) {
            span.has_start = span.is_closed = true;
            return span;
        }
    }
    return span;
}

static const char *what_preceded(const cJSON *deployments)
{
    const char *id = "";
    json_each(deployment, deployments)
        id = marker_of(deployment).by;
    return id;
}

struct reply deployments_to_revert(struct deploy *deploy)
{
    struct span span = span_in_history(deploy);
    for (int link = 0; link < MOST_LINKS_FOLLOWED && !span.is_closed; link++) {
        struct reply older = add_to_history(deploy, what_preceded(span.deployments));
        if (older.error)
            return older;
        if (!older.body)
            break;
        span = span_in_history(deploy);
    }
    if (!span.has_start || !span.has_reverted)
        return reply_of(NULL);
    return reply_of(span.deployments);
}

const cJSON *first_in_line(const cJSON *deployments, const cJSON *last)
{
    /* The list is newest first, so each link points further down it. */
    const cJSON *first = last;
    json_each(deployment, deployments)
        if (text_equal(deployment_id(deployment), marker_of(first).by))
            first = deployment;
    return first;
}

static bool is_foreign_release(const struct deploy *deploy, const cJSON *deployment)
{
    if (deployment_is_rollback(deployment) || is_marked_by(deployment, deploy->spec->marker.owner))
        return false;
    const cJSON *primary = service_primary(deploy->target.pair.service);
    return deployment_has_succeeded(deployment) || json_is(primary, "externalId", deployment_id(deployment));
}

const cJSON *foreign_successor(const struct deploy *deploy, const cJSON *deployments)
{
    const cJSON *oldest = NULL;
    json_each(deployment, deployments)
        if (deployment_has_succeeded(deployment))
            oldest = deployment;
    if (!oldest)
        return NULL;
    json_each(deployment, deploy->target.history)
        if (is_foreign_release(deploy, deployment) && deployment_is_newer(deployment, oldest))
            return deployment;
    return NULL;
}

static struct reply latest_release(struct deploy *deploy)
{
    /* After a rollback, the group's last deployment is CodeDeploy's own, which names the one it took back. */
    json_each(deployment, deploy->target.history) {
        struct reply added =
            add_to_history(deploy, json_text(deployment, "rollbackInfo.rollbackTriggeringDeploymentId"));
        if (added.error)
            return added;
    }
    json_each(deployment, own_newest_first(deploy))
        if (is_release(marker_of(deployment)))
            return reply_of(deployment);
    return reply_of(NULL);
}

struct reply release_that_was_rolled_back(struct deploy *deploy)
{
    struct reply latest = latest_release(deploy);
    if (!deployment_has_failed(latest.body))
        return reply_error(latest.error);
    return latest;
}

/* What is live may be newer than the spec's release, or is what a rollback to that release restored. */
static bool live_release_has_precedence(const struct deploy *deploy, const char *live)
{
    if (task_definition_is_later(live, deploy->spec->appspec.release.task_definition))
        return true;
    const cJSON *last = NULL;
    json_each(deployment, deploy->target.history) {
        if (deployment_has_failed(deployment) || deployment_is_rollback(deployment))
            continue;
        if (deployment_is_newer(deployment, last))
            last = deployment;
    }
    if (!last)
        return false;
    return !is_marked_by(last, deploy->spec->marker.owner) ||
           text_equal(marker_of(last).to, deploy->spec->marker.to);
}

const struct error *release_is_unfinished(struct deploy *deploy, bool *answer)
{
    const cJSON *service = deploy->target.pair.service;
    *answer = false;
    if (!spec_would_change(deploy->spec, service))
        return NULL;
    struct reply latest = latest_release(deploy);
    if (latest.error)
        return latest.error;

    struct marker marker = marker_of(latest.body);
    const char *live = release_in_service(service).task_definition;
    if (!text_equal(marker.to, deploy->spec->marker.to))
        *answer = !live_release_has_precedence(deploy, live);
    else if (deployment_has_failed(latest.body))
        *answer = text_equal(marker_replaced_definition(marker, live), live);
    return NULL;
}
