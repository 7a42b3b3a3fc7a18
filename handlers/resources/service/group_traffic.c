#include "resources/service/group_traffic.h"

#include "bluegreen/attach.h"
#include "services/forward.h"
#include "services/routes.h"

struct reply receivers_of_routes_naming(struct aws *aws, const cJSON *target_group)
{
    const char *load_balancer = json_text(target_group, "LoadBalancerArns.0");
    if (!*load_balancer)
        return reply_of(NULL);
    struct reply routes = routes_of_load_balancer(aws, load_balancer);
    cJSON *arns = json_list();
    json_each(route, routes.body) {
        long weight = forward_weight(route_actions(route), json_text(target_group, "TargetGroupArn"));
        /* No client's request matches the rule by which an association attaches a group. */
        if (weight == NOT_IN_ACTION || route_is_anchor_shaped(route))
            continue;
        json_each(entry, forward_entries(route_actions(route)))
            if (json_int(entry, "Weight") > 0)
                json_push(arns, json_get(entry, "TargetGroupArn"));
    }
    return (struct reply){arns, routes.error};
}

const struct error *target_group_has_traffic(struct aws *aws, const cJSON *target_group, bool *answer)
{
    struct reply receivers = receivers_of_routes_naming(aws, target_group);
    *answer = json_has(receivers.body, json_text(target_group, "TargetGroupArn"));
    return receivers.error;
}
