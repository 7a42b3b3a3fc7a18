#include "services/routes.h"

#include "services/arn.h"
#include "services/forward.h"

enum {
    HIGHEST_PRIORITY = 50000
};

const char *route_listener(const cJSON *route)
{
    return listener_of(text_or(json_text(route, "RuleArn"), json_text(route, "ListenerArn")));
}

const char *route_address(const cJSON *route)
{
    if (json_flag(route, "IsDefault"))
        return route_listener(route);
    return json_text(route, "RuleArn");
}

const cJSON *route_actions(const cJSON *route)
{
    return json_get(route, "Actions");
}

const char *route_title(const cJSON *route)
{
    const char *listener = text_or(json_text(route, LISTENER_TITLE), arn_resource(route_listener(route)));
    if (json_flag(route, "IsDefault"))
        return text_format("The default action of %s", listener);
    return text_format("Rule %s of %s", json_text(route, "Priority"), listener);
}

bool routes_send_traffic_to(const cJSON *routes, const char *group_arn)
{
    json_each(route, routes)
        if (forward_weight(route_actions(route), group_arn) > 0)
            return true;
    return false;
}

long highest_free_priority(const cJSON *routes)
{
    const struct json_index *taken = json_index(routes, "Priority");
    long priority = HIGHEST_PRIORITY;
    while (priority > 0 && json_lookup(taken, text_format("%ld", priority)))
        priority--;
    return priority;
}

struct reply route_describe(struct aws *aws, const char *address)
{
    if (is_rule_arn(address))
        return rule_describe(aws, address);
    struct reply routes = routes_unless_gone(aws, address);
    return (struct reply){json_find(routes.body, "IsDefault", "true"), routes.error};
}

static struct reply describe_listener(struct aws *aws, const char *listener_arn)
{
    const cJSON *input = json_with("ListenerArns", json_list_of(json_string(listener_arn)));
    return reply_part(elb(aws, "DescribeListeners", input), "Listeners.0");
}

static cJSON *default_route_of(const cJSON *listener)
{
    cJSON *route = json_of("ListenerArn", json_text(listener, "ListenerArn"), "Priority", "default",
                           "IsDefault", "true");
    json_set(route, "Actions", json_get(listener, "DefaultActions"));
    return route;
}

/* DescribeRules is not known to give the default action of a Network Load Balancer's listener. */
static struct reply routes_of_network_listener(struct aws *aws, const char *listener_arn, const cJSON *rules)
{
    struct reply listener = describe_listener(aws, listener_arn);
    if (listener.error)
        return listener;
    cJSON *routes = json_list();
    json_each(rule, rules)
        if (!json_flag(rule, "IsDefault"))
            json_push(routes, rule);
    json_push(routes, default_route_of(listener.body));
    return reply_of(routes);
}

struct reply routes_of_listener(struct aws *aws, const char *listener_arn)
{
    cJSON *input = json_of("ListenerArn", listener_arn);
    json_set_int(input, "PageSize", 400);
    struct reply rules = aws_list(aws, AWS_ELB, "DescribeRules", input, "Rules");
    if (!is_on_network_load_balancer(listener_arn))
        return rules;
    /* Where such a listener can have no rules, the call itself may be refused. */
    if (rules.error && !error_has_kind(rules.error, ERROR_FINAL))
        return rules;
    return routes_of_network_listener(aws, listener_arn, rules.body);
}

struct reply routes_unless_gone(struct aws *aws, const char *listener_arn)
{
    return unless_route_is_gone(aws, listener_arn, routes_of_listener(aws, listener_arn));
}

static cJSON *only_visible_route_of(const cJSON *listener)
{
    cJSON *route = default_route_of(listener);
    json_set_text(route, RULES_ARE_HIDDEN, "true");
    return route;
}

struct reply routes_of_described_listeners(struct aws *aws, const cJSON *listeners)
{
    cJSON *all = json_list();
    json_each(listener, listeners) {
        struct reply routes = routes_of_listener(aws, json_text(listener, "ListenerArn"));
        /* It has only just been made, or deleted. The list shows its default action all the same. */
        if (error_has_code(routes.error, "ListenerNotFound"))
            routes = reply_of(json_list_of(only_visible_route_of(listener)));
        if (routes.error)
            return routes;
        json_push_all(all, routes.body);
    }
    return reply_of(all);
}

struct reply routes_of_load_balancer(struct aws *aws, const char *load_balancer_arn)
{
    struct reply listeners = listeners_of_load_balancer(aws, load_balancer_arn);
    if (listeners.error)
        return listeners;
    return routes_of_described_listeners(aws, listeners.body);
}

const struct error *route_modify(struct aws *aws, const char *address, const cJSON *actions,
                                 const cJSON *changes)
{
    if (!actions && json_is_empty(changes))
        return NULL;
    cJSON *input = json_object();
    json_each(change, changes)
        json_set(input, change->string, change);
    if (actions)
        actions = actions_for_load_balancer(actions, address);
    if (is_rule_arn(address)) {
        json_set(input, "Actions", actions);
        json_set_text(input, "RuleArn", address);
        return aws_call_once(aws, AWS_ELB, "ModifyRule", input).error;
    }
    json_set(input, "DefaultActions", actions);
    json_set_text(input, "ListenerArn", address);
    return aws_call_once(aws, AWS_ELB, "ModifyListener", input).error;
}

const struct error *route_delete(struct aws *aws, const char *address)
{
    if (is_rule_arn(address))
        return unless_route_is_gone(aws, address, elb(aws, "DeleteRule", json_of("RuleArn", address))).error;
    return unless_route_is_gone(aws, address, elb(aws, "DeleteListener", json_of("ListenerArn", address)))
        .error;
}

struct reply listeners_of_load_balancer(struct aws *aws, const char *load_balancer_arn)
{
    const cJSON *input = json_of("LoadBalancerArn", load_balancer_arn);
    return reply_unless(aws_list(aws, AWS_ELB, "DescribeListeners", input, "Listeners"),
                        "LoadBalancerNotFound");
}

struct reply listener_describe(struct aws *aws, const char *listener_arn)
{
    return unless_route_is_gone(aws, listener_arn, describe_listener(aws, listener_arn));
}

struct reply rule_describe(struct aws *aws, const char *rule_arn)
{
    const cJSON *input = json_with("RuleArns", json_list_of(json_string(rule_arn)));
    return reply_part(unless_route_is_gone(aws, rule_arn, elb(aws, "DescribeRules", input)), "Rules.0");
}

const struct error *rule_set_priority(struct aws *aws, const char *rule_arn, long priority)
{
    cJSON *move = json_of("RuleArn", rule_arn);
    json_set_int(move, "Priority", priority);
    const struct error *error =
        elb(aws, "SetRulePriorities", json_with("RulePriorities", json_list_of(move))).error;
    if (error_has_code(error, "PriorityInUse"))
        return error_explain(error, "Priority %ld is taken by another rule; choose a free one.", priority);
    return error;
}

bool is_route_not_found(const struct error *error)
{
    return error_has_code(error, "ListenerNotFound") || error_has_code(error, "RuleNotFound");
}

/* The listener or the rule as its parent lists it, or NULL. */
static struct reply find_in_parent(struct aws *aws, const char *address)
{
    if (is_rule_arn(address)) {
        struct reply rules = routes_unless_gone(aws, listener_of(address));
        return (struct reply){json_find(rules.body, "RuleArn", address), rules.error};
    }
    struct reply listeners = listeners_of_load_balancer(aws, load_balancer_of(address));
    return (struct reply){json_find(listeners.body, "ListenerArn", address), listeners.error};
}

struct reply unless_route_is_gone(struct aws *aws, const char *address, struct reply reply)
{
    if (!is_route_not_found(reply.error))
        return reply;
    struct reply listed = find_in_parent(aws, address);
    if (listed.body)
        return reply;
    return listed;
}
