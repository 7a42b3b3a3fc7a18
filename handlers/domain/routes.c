#include "domain/routes.h"

#include "domain/arn.h"
#include "domain/forward.h"

enum {
    SECONDS_TO_SHOW = 60,
    SECONDS_TO_REPORT = 4
};

const char *route_listener(const cJSON *route)
{
    return listener_of(json_text(route, "RuleArn"));
}

const char *route_address(const cJSON *route)
{
    return json_flag(route, "IsDefault") ? route_listener(route) : json_text(route, "RuleArn");
}

const cJSON *route_actions(const cJSON *route)
{
    return json_get(route, "Actions");
}

const char *route_title(const cJSON *route)
{
    const char *listener = arn_resource(route_listener(route));
    if (json_flag(route, "IsDefault"))
        return text_format("The default action of %s", listener);
    return text_format("Rule %s of %s", json_text(route, "Priority"), listener);
}

struct reply routes_of_listener(struct request *req, const char *listener_arn)
{
    cJSON *input = json_of("ListenerArn", listener_arn);
    json_set_int(input, "PageSize", 400);
    return aws_list(req->aws, AWS_ELB, "DescribeRules", input, "Rules");
}

struct reply routes_of_listeners(struct request *req, const cJSON *listener_arns)
{
    cJSON *all = json_list();
    json_each(arn, listener_arns) {
        struct reply routes = routes_of_listener(req, json_text(arn, ""));
        if (error_has_code(routes.error, "ListenerNotFound"))
            return reply_error(
                error_explain(routes.error, "Listener %s does not exist.", json_text(arn, "")));
        if (routes.error)
            return routes;
        json_push_all(all, routes.body);
    }
    return reply_of(all);
}

struct reply listeners_of_load_balancer(struct request *req, const char *load_balancer_arn)
{
    const cJSON *input = json_of("LoadBalancerArn", load_balancer_arn);
    return reply_unless(aws_list(req->aws, AWS_ELB, "DescribeListeners", input, "Listeners"),
                        "LoadBalancerNotFound");
}

struct reply routes_of_load_balancer(struct request *req, const char *load_balancer_arn)
{
    struct reply listeners = listeners_of_load_balancer(req, load_balancer_arn);
    if (listeners.error)
        return listeners;
    cJSON *all = json_list();
    json_each(listener, listeners.body) {
        /* Somebody else's listener may go while this reads. */
        struct reply routes =
            reply_unless(routes_of_listener(req, json_text(listener, "ListenerArn")), "ListenerNotFound");
        if (routes.error)
            return routes;
        json_push_all(all, routes.body);
    }
    return reply_of(all);
}

struct reply rule_describe(struct request *req, const char *rule_arn)
{
    const cJSON *input = json_with("RuleArns", json_list_of(json_string(rule_arn)));
    return reply_part(reply_unless(elb(req->aws, "DescribeRules", input), "RuleNotFound"), "Rules.0");
}

const struct error *rule_set_priority(struct request *req, const char *rule_arn, long priority)
{
    cJSON *move = json_of("RuleArn", rule_arn);
    json_set_int(move, "Priority", priority);
    const struct error *error =
        elb(req->aws, "SetRulePriorities", json_with("RulePriorities", json_list_of(move))).error;
    if (error_has_code(error, "PriorityInUse"))
        return error_explain(error, "Priority %ld is taken by another rule; choose a free one.", priority);
    return error;
}

/* The load balancer's API is eventually consistent. Terraform allows a minute too. */
struct progress routes_await_new(struct request *req, struct progress progress)
{
    bool is_unseen =
        progress.error && text_is_one_of(progress.error->code, TEXTS("ListenerNotFound", "RuleNotFound"));
    if (is_unseen && !req->is_rollback && request_seconds_in(req, "unseenAt") < SECONDS_TO_SHOW &&
        run_seconds_left(req->run) > SECONDS_TO_REPORT)
        return again("a new listener or rule to show (%s)", progress.error->code);
    return progress;
}

bool routes_send_traffic_to(const cJSON *routes, const char *group_arn)
{
    json_each(route, routes)
        if (forward_weight(route_actions(route), group_arn) > 0)
            return true;
    return false;
}

#define ANCHOR_SOURCE "192.0.2.0/32"

cJSON *anchor_conditions(void)
{
    return json_parse("[{\"Field\":\"source-ip\",\"SourceIpConfig\":{\"Values\":[\"" ANCHOR_SOURCE "\"]}}]");
}

bool route_is_anchor_shaped(const cJSON *route)
{
    const cJSON *sources = json_get(route, "Conditions.0.SourceIpConfig.Values");
    return json_count(sources, "") == 1 && json_has(sources, ANCHOR_SOURCE);
}
