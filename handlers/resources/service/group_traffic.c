#include "resources/service/group_traffic.h"

#include "bluegreen/attach.h"
#include "services/arn.h"
#include "services/forward.h"
#include "services/routes.h"
#include "services/target_group.h"

/* The forward entries of all the routes that name the group, and that a client's request can match. */
static struct reply entries_beside(struct aws *aws, const cJSON *target_group)
{
    const char *load_balancer = json_text(target_group, "LoadBalancerArns.0");
    if (!*load_balancer)
        return reply_of(NULL);
    struct reply routes = routes_of_load_balancer(aws, load_balancer);
    cJSON *entries = json_list();
    json_each(route, routes.body) {
        long weight = forward_weight(route_actions(route), json_text(target_group, "TargetGroupArn"));
        if (weight != NOT_IN_ACTION && !route_is_anchor_shaped(route))
            json_push_all(entries, forward_entries(route_actions(route)));
    }
    return (struct reply){entries, routes.error};
}

static cJSON *groups_with_traffic(const cJSON *entries)
{
    cJSON *arns = json_list();
    json_each(entry, entries)
        if (json_int(entry, "Weight") > 0)
            json_push(arns, json_get(entry, "TargetGroupArn"));
    return json_distinct(arns, "");
}

const struct error *target_group_has_traffic(struct aws *aws, const cJSON *target_group, bool *answer)
{
    struct reply entries = entries_beside(aws, target_group);
    *answer = json_has(groups_with_traffic(entries.body), json_text(target_group, "TargetGroupArn"));
    return entries.error;
}

const struct error *check_traffic_would_arrive(struct aws *aws, const cJSON *target_group)
{
    struct reply entries = entries_beside(aws, target_group);
    const cJSON *arns = groups_with_traffic(entries.body);
    if (entries.error || json_has(arns, json_text(target_group, "TargetGroupArn")))
        return entries.error;
    json_each(arn, arns) {
        struct reply targets = target_group_targets(aws, json_text(arn, ""));
        if (targets.error)
            return targets.error;
        const char *name = target_group_name(json_text(arn, ""));
        if (json_is_empty(targets.body))
            return error_new("The service would start in target group %s, but the traffic goes to %s, which "
                             "has no targets. Name %s in LoadBalancers.",
                             json_text(target_group, "TargetGroupName"), name, name);
    }
    return NULL;
}
