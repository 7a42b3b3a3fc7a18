#include "deployment/site.h"

#include "deployment/release.h"
#include "deployment/state.h"
#include "domain/deployment_group.h"
#include "domain/rollout.h"

/* A response URL lasts two hours, so no copy of a request can be older and still be answered. */
enum {
    SECONDS_OF_HISTORY = 2 * 3600
};

const cJSON *site_properties(const struct request *req)
{
    return req->is_rollback ? req->old_properties : req->properties;
}

const struct error *site_read(struct request *req, const cJSON *properties, struct site *site)
{
    struct reply group = deployment_group_named_in(req, properties);
    *site = (struct site){.group = group.body, .pair = {.live = "", .idle = ""}};
    return group.body ? pair_read_of_group(req, group.body, &site->pair) : group.error;
}

const struct error *site_require(struct request *req, struct site *site)
{
    const struct error *error = site_read(req, req->properties, site);
    if (error || site->group)
        return error;
    return error_new("Deployment group %s does not exist in application %s. Check the names, and that this "
                     "resource depends on the group.",
                     json_text(req->properties, "DeploymentGroupName"),
                     json_text(req->properties, "ApplicationName"));
}

static struct reply recent_ids(struct request *req, const cJSON *group)
{
    cJSON *input = deployment_group_address(group);
    json_set_int(json_set(input, "createTimeRange", json_object()), "start",
                 run_now(req->run) - SECONDS_OF_HISTORY);
    return aws_list(req->aws, AWS_CODEDEPLOY, "ListDeployments", input, "deployments");
}

const struct error *site_read_history(struct request *req, struct site *site)
{
    static const struct aws_batch_call describe = {
        AWS_CODEDEPLOY, "BatchGetDeployments", "deploymentIds", 25, "deploymentsInfo", NULL};
    struct reply recent = recent_ids(req, site->group);
    if (recent.error)
        return recent.error;

    cJSON *mentioned = json_pluck(service_task_sets(site->pair.service), "externalId");
    json_push(mentioned, json_get(site->group, "lastAttemptedDeployment.deploymentId"));
    json_push(mentioned, json_get(site->group, "lastSuccessfulDeployment.deploymentId"));
    json_push(mentioned, json_get(req->state, LAST_SEEN));
    cJSON *ids = json_copy(recent.body);
    json_each(id, mentioned)
        if (text_starts_with(json_text(id, ""), "d-"))
            json_push(ids, id);

    struct reply history = aws_describe(req->aws, &describe, NULL, json_distinct(ids, ""));
    site->history = history.body;
    return history.error;
}

struct marker request_marker(const struct request *req)
{
    return (struct marker){
        .owner = req->owner,
        .kind = req->is_rollback ? MARKER_RESTORE : MARKER_RELEASE,
        .request = text_digest(req->request_id, 8),
        .operation = text_digest(req->operation, 8),
        .from = release_hash(req->old_properties),
        .to = release_hash(req->properties),
        .was = "",
        .at = "",
        .by = "",
    };
}

const cJSON *site_own_deployment(const struct request *req, const struct site *site)
{
    struct marker own = request_marker(req);
    json_each(rollout, site->history) {
        struct marker marker = marker_of(rollout);
        if (text_equal(marker.owner, own.owner) && text_equal(marker.request, own.request) &&
            text_equal(marker.operation, own.operation) && text_equal(marker.kind, own.kind) &&
            text_equal(marker.from, own.from) && text_equal(marker.to, own.to))
            return rollout;
    }
    return NULL;
}

struct reply site_holder(struct request *req, const struct site *site)
{
    const cJSON *newest = NULL;
    json_each(rollout, site->history) {
        if (rollout_is_active(rollout))
            return reply_of(rollout);
        if (!newest || json_number(rollout, "createTime") > json_number(newest, "createTime"))
            newest = rollout;
    }
    return newest ? rollout_remainder(req, newest) : reply_of(NULL);
}

bool is_own_rollout(const struct request *req, const cJSON *rollout)
{
    return text_equal(marker_of(rollout).owner, req->owner);
}
