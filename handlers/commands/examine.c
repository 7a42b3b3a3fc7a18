#include "commands/examine.h"

#include "bluegreen/attach.h"
#include "bluegreen/ecs_routes.h"
#include "bluegreen/preflight_checks.h"
#include "bluegreen/preflight_routes.h"
#include "services/forward.h"
#include "services/routes.h"
#include "services/target_group.h"

static bool serves_users(const struct inspection *inspection, const cJSON *route)
{
    if (!pair_is_in_actions(&inspection->pair, route_actions(route)))
        return false;
    return inspected_role(inspection, route) != ROUTE_TEST && !route_is_anchor_shaped(route);
}

static struct finding empty_group_finding(const struct inspection *inspection, const cJSON *route,
                                          const char *group_arn)
{
    const char *name = target_group_name(group_arn);
    const char *effect = "answers 503";
    if (is_on_network_load_balancer(route_address(route)))
        effect = "drops connections";
    struct finding finding = {FINDING_ROUTE_TO_EMPTY_GROUP, SEVERITY_FAIL, .resource = route_address(route)};
    if (!text_equal(group_arn, inspection->pair.idle)) {
        finding.text = text_format("%s sends traffic to %s, which has no targets, so it %s",
                                   route_title(route), name, effect);
        finding.remedy = "register targets there, or set its weight to 0";
        return finding;
    }

    finding.text = text_format("%s sends traffic to the idle group %s, which has no targets, so it %s",
                               route_title(route), name, effect);
    if (inspection->group && inspected_role(inspection, route) == ROUTE_PRODUCTION)
        finding.text = text_format("%s. Deployments fail with " PRIMARY_NOT_BEHIND_LISTENER, finding.text);
    finding.remedy = text_format("point the route at %s", target_group_name(inspection->pair.live));
    return finding;
}

static void check_for_empty_groups(struct inspection *inspection, const cJSON *route)
{
    json_each(group, inspection->empty_groups)
        if (forward_weight(route_actions(route), json_text(group, "")) > 0)
            findings_add(&inspection->findings, empty_group_finding(inspection, route, json_text(group, "")));
}

/* Under ECS's own blue/green, ecs_check_routes warns of such a route wherever it points. */
static void check_for_old_tasks(struct inspection *inspection, const cJSON *route)
{
    const struct pair *pair = &inspection->pair;
    if (!inspection->group || inspection->is_shifting)
        return;
    if (inspected_role(inspection, route) != ROUTE_NOT_SHIFTED ||
        json_has(inspection->empty_groups, pair->idle))
        return;
    if (forward_weight(route_actions(route), pair->idle) > 0)
        FIND(&inspection->findings, "RouteToOldTasks", SEVERITY_WARN, route_address(route),
             .text = text_format(
                 "%s still sends traffic to the old tasks in %s, and will answer 503 when they end",
                 route_title(route), target_group_name(pair->idle)),
             .remedy = "make it a redirect to the production listener");
}

static void check_for_any_weight(struct inspection *inspection, const cJSON *route)
{
    json_each(entry, forward_entries(route_actions(route)))
        if (json_int(entry, "Weight") > 0)
            return;
    FIND(&inspection->findings, "RouteWithoutWeight", SEVERITY_FAIL, route_address(route),
         .text = text_format("%s gives every target group a weight of 0, so nothing gets its traffic",
                             route_title(route)),
         .remedy = text_format("give %s a weight", target_group_name(inspection->pair.live)));
}

static void check_live_group(struct inspection *inspection)
{
    const struct pair *pair = &inspection->pair;
    const struct pair_member *live = inspected_member(inspection, pair->live);
    struct target_counts counts = inspected_targets(inspection, pair->live);
    if (!live || json_int(pair->service, "desiredCount") == 0)
        return;
    if (counts.healthy + counts.starting + counts.unchecked > 0)
        return;

    const char *example = "it has none at all";
    if (counts.registered > 0)
        example = target_health_summary(json_first(live->targets));
    FIND(&inspection->findings, FINDING_LIVE_GROUP_UNHEALTHY, SEVERITY_FAIL, pair->live,
         .text = text_format("The live group %s has no healthy target: %s", target_group_name(pair->live),
                             example),
         .remedy = "the service's events and its stopped tasks say why");
}

static void check_present_traffic(struct inspection *inspection)
{
    check_live_group(inspection);
    /* With no live targets either, there is nowhere better for a route to point. */
    if (inspected_targets(inspection, inspection->pair.live).registered == 0)
        return;
    json_each(route, inspection->routes) {
        if (!serves_users(inspection, route))
            continue;
        check_for_empty_groups(inspection, route);
        check_for_old_tasks(inspection, route);
        check_for_any_weight(inspection, route);
    }
}

static void check_what_is_known(struct inspection *inspection)
{
    const struct pair *pair = &inspection->pair;
    const char *arn = json_text(pair->service, "serviceArn");
    if (lacks_deployment_group(inspection))
        FIND(&inspection->findings, "DeploymentGroupMissing", SEVERITY_FAIL, arn,
             .text = text_format("No CodeDeploy deployment group names %s, so it cannot be deployed",
                                 service_title(pair->service_ref)),
             .remedy = "create one");
    else if (pair->live_is_a_guess)
        FIND(&inspection->findings, "LiveGroupIsAGuess", SEVERITY_WARN, arn,
             .text = text_format("That %s is live is a guess: neither the service nor the targets show it",
                                 target_group_name(pair->live)));
    if (json_count(pair->service, "loadBalancers") > 1)
        FIND(&inspection->findings, "PairNotExamined", SEVERITY_WARN, arn,
             .text = "The service has several pairs of target groups, and only the first was examined");
}

/* The finding that a route's group is empty has said this too. */
static bool is_said_already(const struct inspection *inspection, const struct finding *finding)
{
    if (!text_equal(finding->code, FINDING_PRODUCTION_ROUTE_TO_IDLE))
        return false;
    return json_has(inspection->empty_groups, inspection->pair.idle) &&
           findings_include(&inspection->findings, FINDING_ROUTE_TO_EMPTY_GROUP, finding->resource);
}

static void add_what_is_new(struct inspection *inspection, const struct findings *found)
{
    findings_each(finding, found)
        if (!is_said_already(inspection, finding))
            findings_add(&inspection->findings, *finding);
}

static void check_preflight(struct inspection *inspection)
{
    struct preflight subject = {
        .group = inspection->group,
        .pair = &inspection->pair,
        .config = inspection->config,
        .traffic_must_be_right = true,
        .is_shifting = inspection->is_shifting,
        .task_definition = inspection->task_definition,
        .routes = inspection->routes,
    };
    struct findings found = {0};
    preflight_check(&subject, &found);
    add_what_is_new(inspection, &found);
}

static void check_routes_under_ecs(struct inspection *inspection)
{
    if (!inspection->is_shifting) {
        struct findings found = {0};
        ecs_check_routes(&inspection->pair, inspection->routes, &found);
        add_what_is_new(inspection, &found);
        return;
    }
    json_each(route, inspection->routes)
        ecs_check_is_shifted(&inspection->pair, route, &inspection->findings);
}

void examine(struct inspection *inspection)
{
    inspection->findings = (struct findings){0};
    check_present_traffic(inspection);
    check_what_is_known(inspection);
    check_preflight(inspection);
    if (is_under_ecs_blue_green(&inspection->pair))
        check_routes_under_ecs(inspection);
}
