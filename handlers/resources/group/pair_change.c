#include "resources/group/pair_change.h"

#include "bluegreen/deployment_control.h"
#include "bluegreen/marker.h"
#include "bluegreen/traffic.h"
#include "resources/common/ownership.h"
#include "resources/common/request_pair.h"
#include "resources/group/settings.h"
#include "services/forward.h"
#include "services/routes.h"

static const struct error *check_new_pair(struct aws *aws, const cJSON *group, const struct pair *pair)
{
    const cJSON *old_pair = group_target_groups(group);
    if (pair_includes_all(pair, old_pair))
        return NULL;
    struct reply routes = routes_unless_gone(aws, group_production_listener(group));
    if (routes.error)
        return routes.error;
    return pair_check_successor(aws, pair, old_pair, routes.body);
}

static const struct error *end_termination_wait(struct request *req, const cJSON *deployment)
{
    if (is_of_same_stack(marker_of(deployment).owner, req->owner))
        return deployment_end_termination_wait(req->run, deployment);
    const char *id = deployment_id(deployment);
    return error_new("Deployment %s, which this stack did not start, is in its termination wait, and the "
                     "service and LoadBalancerInfo cannot change until it ends. To end it now: %s",
                     id, continue_deployment_command(id, "TERMINATION_WAIT"));
}

static struct progress await_free_group(struct request *req, const cJSON *group)
{
    struct blocking_deployment blocking =
        blocking_examine(req->run, blocking_in_group(req->run, group), group_service(group));
    if (blocking.error || !blocking.deployment)
        return done_unless(blocking.error);
    if (blocking.is_in_termination_wait) {
        const struct error *error = end_termination_wait(req, blocking.deployment);
        if (error)
            return failed(error);
    }
    return again("deployment %s to end before LoadBalancerInfo changes", deployment_id(blocking.deployment));
}

/* CodeDeploy keeps the idle group at weight 0, yet refuses an action that names a group outside the pair. */
static struct progress remove_departed_entries(struct run *run, const cJSON *old_pair,
                                               const struct pair *pair, const cJSON *route)
{
    if (!pair_is_in_actions(pair, route_actions(route)))
        return done();
    json_each(entry, forward_entries(route_actions(route))) {
        const char *arn = json_text(entry, "TargetGroupArn");
        bool departs = json_has(old_pair, target_group_name(arn)) && !pair_includes(pair, arn);
        if (departs && json_int(entry, "Weight") == 0)
            return traffic_remove_entry(run, pair, route, arn);
    }
    return done();
}

static struct progress detach_departed(struct request *req, const cJSON *group, const struct pair *pair)
{
    const cJSON *old_pair = group_target_groups(group);
    if (pair_includes_all(pair, old_pair))
        return done();
    const cJSON *wanted = group_settings(req->properties);
    const char *const *listener =
        TEXTS(group_production_listener(wanted), text_or(group_test_listener(wanted), NULL));
    for (; *listener; listener++) {
        struct reply routes = routes_unless_gone(req->aws, *listener);
        if (routes.error)
            return failed(routes.error);
        json_each(route, routes.body) {
            struct progress progress = remove_departed_entries(req->run, old_pair, pair, route);
            if (!is_done(progress))
                return progress;
        }
    }
    return done();
}

struct progress clear_way_for_pair(struct request *req, const cJSON *group, struct pair *pair)
{
    struct progress progress = await_return_to_pair(req, pair);
    if (!is_done(progress))
        return progress;
    const struct error *error = check_new_pair(req->aws, group, pair);
    if (error)
        return failed(error);
    progress = await_free_group(req, group);
    if (is_done(progress))
        progress = traffic_confirm(req->run, pair);
    if (!is_done(progress))
        return progress;
    return detach_departed(req, group, pair);
}
