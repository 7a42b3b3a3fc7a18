#include "bluegreen/ecs_routes.h"

#include "bluegreen/attach.h"
#include "bluegreen/ecs_controller.h"
#include "bluegreen/preflight_routes.h"
#include "services/forward.h"
#include "services/routes.h"

bool is_under_ecs_blue_green(const struct pair *pair)
{
    return ecs_controller.runs(pair->service);
}

static bool has_role(const struct pair *pair, const cJSON *route, enum route_role role)
{
    return ecs_controller.role_of(pair->service, NULL, route) == role;
}

void ecs_check_is_shifted(const struct pair *pair, const cJSON *route, struct findings *findings)
{
    bool has_traffic = pair_weight(pair, route_actions(route)) > 0 && !route_is_anchor_shaped(route);
    if (!has_traffic || !has_role(pair, route, ROUTE_NOT_SHIFTED))
        return;
    FIND(findings, "RouteNotShifted", SEVERITY_WARN, route_address(route),
         .text = text_format("%s forwards to the pair, but ECS shifts only the production and "
                             "test rules of %s, so it will answer 503 after a deployment",
                             route_title(route), service_title(pair->service_ref)),
         .remedy = "send that traffic through the production rule instead", .predicts_outage = true);
}

static bool is_attached(const struct pair *pair, const cJSON *routes, const char *group_arn)
{
    json_each(route, routes)
        if (!has_role(pair, route, ROUTE_NOT_SHIFTED) &&
            forward_weight(route_actions(route), group_arn) != NOT_IN_ACTION)
            return true;
    return false;
}

static bool has_third_group_traffic(const struct pair *pair, const cJSON *actions)
{
    json_each(entry, forward_entries(actions))
        if (json_int(entry, "Weight") > 0 && !pair_includes(pair, json_text(entry, "TargetGroupArn")))
            return true;
    return false;
}

/* What the production rule does wrong, to follow its name; or NULL. */
static const char *objection_to(const struct pair *pair, const cJSON *routes, const cJSON *route)
{
    const cJSON *actions = route_actions(route);
    if (!has_role(pair, route, ROUTE_PRODUCTION) || !pair_is_in_actions(pair, actions))
        return NULL;
    if (has_third_group_traffic(pair, actions))
        return "sends traffic to a group outside the pair";
    if (forward_weight(actions, pair->live) > 0 && forward_weight(actions, pair->idle) > 0)
        return "sends traffic to both groups";
    if (is_on_network_load_balancer(route_address(route)))
        return NULL;
    for (int i = 0; i < 2; i++)
        if (!is_attached(pair, routes, pair->members[i].arn))
            return text_format("does not name %s", target_group_name(pair->members[i].arn));
    return NULL;
}

bool ecs_route_blocks_deployment(const struct pair *pair, const cJSON *routes, const cJSON *route)
{
    return objection_to(pair, routes, route) != NULL;
}

/* ECS would deploy from there, but the old tasks serve, and nothing does once they have ended. */
static void check_is_on_live_group(const struct pair *pair, const cJSON *route, struct findings *findings)
{
    const cJSON *actions = route_actions(route);
    if (pair->live_is_a_guess || !has_role(pair, route, ROUTE_PRODUCTION))
        return;
    if (forward_weight(actions, pair->idle) > 0 && forward_weight(actions, pair->live) <= 0)
        FIND(findings, FINDING_PRODUCTION_ROUTE_TO_IDLE, SEVERITY_FAIL, route_address(route),
             .text = text_format("%s sends its traffic to the idle group %s, and not to the live release",
                                 route_title(route), target_group_name(pair->idle)),
             .remedy = text_format("point the route at %s", target_group_name(pair->live)));
}

static void check_production_rule_exists(const struct pair *pair, const cJSON *routes,
                                         struct findings *findings)
{
    json_each(route, routes)
        if (has_role(pair, route, ROUTE_PRODUCTION) && pair_is_in_actions(pair, route_actions(route)))
            return;
    FIND(findings, "ProductionRuleWithoutPair", SEVERITY_FAIL, json_text(pair->service, "serviceArn"),
         .text = text_format(
             "The production rule of %s is gone or forwards to neither of its target groups, so ECS "
             "will roll back the next deployment",
             service_title(pair->service_ref)),
         .remedy = text_format("it needs all its traffic on %s, and %s at weight 0",
                               target_group_name(pair->live), target_group_name(pair->idle)));
}

void ecs_check_routes(const struct pair *pair, const cJSON *routes, struct findings *findings)
{
    check_production_rule_exists(pair, routes, findings);
    json_each(route, routes) {
        ecs_check_is_shifted(pair, route, findings);
        check_is_on_live_group(pair, route, findings);
        const char *objection = objection_to(pair, routes, route);
        if (!objection)
            continue;
        FIND(findings, "ProductionRuleRefused", SEVERITY_FAIL, route_address(route),
             .text = text_format("%s %s, so ECS will roll back the next deployment", route_title(route),
                                 objection),
             .remedy = text_format("it needs all its traffic on %s, and %s at weight 0",
                                   target_group_name(pair->live), target_group_name(pair->idle)));
    }
}
