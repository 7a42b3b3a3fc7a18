#include "commands/plan.h"

#include "bluegreen/ecs_routes.h"
#include "bluegreen/preflight_routes.h"
#include "bluegreen/traffic.h"
#include "commands/examine.h"
#include "services/forward.h"
#include "services/routes.h"

const char *repair_refusal(const struct inspection *inspection, bool has_begun)
{
    const struct pair *pair = &inspection->pair;
    struct target_counts live = inspected_targets(inspection, pair->live);
    if (inspection->is_shifting)
        return "A deployment is shifting its traffic. Try again when that has ended.";
    if (!inspected_member(inspection, pair->live) || !inspected_member(inspection, pair->idle))
        return "Its two target groups could not both be found.";
    if (pair->live_is_a_guess)
        return "Which group is live is a guess: neither the service nor the targets show it.";
    /*
     * Overwriting a listener can leave the live group unused, and then its health is not checked. That will
     * do unless the idle group is serving. The first route to be repaired starts the checks, which must not
     * hold up the others.
     */
    long usable = live.healthy;
    if (inspected_targets(inspection, pair->idle).healthy == 0)
        usable += live.unchecked;
    if (has_begun)
        usable += live.starting;
    if (usable == 0)
        return text_format("The live group %s has no healthy target.", target_group_name(pair->live));
    return NULL;
}

static bool needs_repair(const struct inspection *inspection, const cJSON *route)
{
    if (pair_shares_actions(&inspection->pair, route_actions(route)))
        return false;
    const struct findings *findings = &inspection->findings;
    if (findings_include(findings, FINDING_ROUTE_TO_EMPTY_GROUP, route_address(route)))
        return true;
    if (findings_include(findings, FINDING_PRODUCTION_ROUTE_TO_IDLE, route_address(route)))
        return true;
    if (!is_under_ecs_blue_green(&inspection->pair))
        return false;
    return ecs_route_blocks_deployment(&inspection->pair, inspection->routes, route);
}

cJSON *routes_to_repair(const struct inspection *inspection)
{
    cJSON *routes = json_list();
    json_each(route, inspection->routes)
        if (needs_repair(inspection, route))
            json_push(routes, route);
    return routes;
}

static bool keeps_idle_group(const struct inspection *inspection, const cJSON *route)
{
    if (json_count(forward_entries(route_actions(route)), "") > 1)
        return true;
    /* ECS's own blue/green needs both groups in its rule. */
    if (!is_under_ecs_blue_green(&inspection->pair) || is_on_network_load_balancer(route_address(route)))
        return false;
    return inspected_role(inspection, route) == ROUTE_PRODUCTION;
}

cJSON *repaired_actions(const struct inspection *inspection, const cJSON *route)
{
    return actions_sent_to_live(&inspection->pair, route_actions(route), keeps_idle_group(inspection, route));
}
