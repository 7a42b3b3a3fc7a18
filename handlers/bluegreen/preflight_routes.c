#include "bluegreen/preflight_routes.h"

#include "bluegreen/attach.h"
#include "services/deployment_group.h"
#include "services/forward.h"
#include "services/routes.h"

static bool wrongly_feeds_idle(const struct preflight *subject, const cJSON *route)
{
    if (subject->is_shifting)
        return false;
    /* While a deployment runs, the idle group is meant to get traffic. */
    if (!subject->traffic_must_be_right && json_count(service_task_sets(subject->pair->service), "") > 1)
        return false;
    return forward_weight(route_actions(route), subject->pair->idle) > 0;
}

static enum severity production_severity(const struct preflight *subject)
{
    if (subject->traffic_must_be_right)
        return SEVERITY_FAIL;
    return SEVERITY_WARN;
}

static void check_production_route(const struct preflight *subject, const cJSON *route,
                                   struct findings *findings)
{
    const struct pair *pair = subject->pair;
    enum severity severity = production_severity(subject);
    if (wrongly_feeds_idle(subject, route))
        FIND(findings, FINDING_PRODUCTION_ROUTE_TO_IDLE, severity, route_address(route),
             .text = text_format("%s sends traffic to the idle group %s, so deployments fail "
                                 "with " PRIMARY_NOT_BEHIND_LISTENER,
                                 route_title(route), target_group_name(pair->idle)),
             .remedy = text_format("point it at %s", target_group_name(pair->live)), .predicts_outage = true);
    if (pair_shares_actions(pair, route_actions(route)))
        FIND(findings, "ThirdTargetGroup", severity, route_address(route),
             .text = text_format("%s shares the pair with a third target group, which CodeDeploy refuses",
                                 route_title(route)),
             .remedy = "give that one a rule of its own");
}

/*
 * A release's warnings are read once it has swapped the groups, when the one that was idle is live. So they
 * say how things stood before, and call neither group live or idle.
 */
static const char *test_route_text(const struct preflight *subject, const cJSON *route)
{
    const char *idle = target_group_name(subject->pair->idle);
    if (subject->release)
        return text_format("%s, the test listener, forwarded to %s before this release had tasks there, "
                           "which can fail a deployment",
                           route_title(route), idle);
    return text_format("%s, the test listener, forwards to the idle group %s, which can fail a deployment",
                       route_title(route), idle);
}

static const char *unattached_text(const struct preflight *subject)
{
    const char *idle = target_group_name(subject->pair->idle);
    if (subject->release)
        return text_format("Target group %s was attached to no listener before this release, so its new "
                           "tasks could get traffic before any health check",
                           idle);
    return text_format("The idle group %s is attached to no listener, so new tasks are not health-checked "
                       "before traffic moves",
                       idle);
}

static void check_test_route(const struct preflight *subject, const cJSON *route, struct findings *findings)
{
    if (wrongly_feeds_idle(subject, route))
        FIND(findings, "TestRouteToIdleGroup", SEVERITY_WARN, route_address(route),
             .text = test_route_text(subject, route),
             .remedy = "Custom::TargetGroupAssociation corrects that");
}

static void check_other_route(const struct preflight *subject, const cJSON *route, struct findings *findings)
{
    const struct pair *pair = subject->pair;
    if (forward_weight(route_actions(route), pair->idle) > 0 || route_is_anchor_shaped(route))
        return;
    if (forward_weight(route_actions(route), pair->live) > 0)
        FIND(findings, "RouteNotShifted", SEVERITY_WARN, route_address(route),
             .text = text_format("%s forwards to %s only, on a listener that the deployment group "
                                 "does not name: it will answer 503 after the swap",
                                 route_title(route), target_group_name(pair->live)),
             .remedy = "make it a redirect to the production listener", .predicts_outage = true);
}

static void check_production_listener(const struct preflight *subject, struct findings *findings)
{
    const char *production = group_production_listener(subject->group);
    bool exists = false;
    json_each(route, subject->routes) {
        if (!text_equal(route_listener(route), production))
            continue;
        if (pair_is_in_actions(subject->pair, route_actions(route)))
            return;
        exists = true;
    }
    if (exists)
        FIND(findings, "ProductionListenerWithoutPair", production_severity(subject), production,
             .text = text_format("The production listener %s forwards to neither %s nor %s, so a deployment "
                                 "has no traffic to shift",
                                 arn_resource(production), target_group_name(subject->pair->members[0].arn),
                                 target_group_name(subject->pair->members[1].arn)),
             .remedy = "name the listener that forwards to the pair", .predicts_outage = true);
}

void preflight_check_routes(const struct preflight *subject, struct findings *findings)
{
    const struct pair *pair = subject->pair;
    const char *production = group_production_listener(subject->group);
    check_production_listener(subject, findings);
    bool idle_is_attached = false;
    json_each(route, subject->routes) {
        if (!pair_is_in_actions(pair, route_actions(route)))
            continue;
        if (forward_weight(route_actions(route), pair->idle) != NOT_IN_ACTION)
            idle_is_attached = true;
        if (text_equal(route_listener(route), production))
            check_production_route(subject, route, findings);
        else if (text_equal(route_listener(route), group_test_listener(subject->group)))
            check_test_route(subject, route, findings);
        else
            check_other_route(subject, route, findings);
    }
    if (!idle_is_attached && !is_on_network_load_balancer(production))
        FIND(findings, "IdleGroupNotAttached", SEVERITY_WARN, pair->idle, .text = unattached_text(subject),
             .remedy = "Custom::TargetGroupAssociation attaches it");
}
