/* A route is a listener's default action or one of its rules, as DescribeRules gives either. */
#pragma once

#include "handler.h"

/* Where its actions are written: the rule's ARN, or for the default action the listener's. */
const char *route_address(const cJSON *route);
const char *route_listener(const cJSON *route);
const cJSON *route_actions(const cJSON *route);
const char *route_title(const cJSON *route);

CHECKED struct reply routes_of_listener(struct request *req, const char *listener_arn);
CHECKED struct reply routes_of_listeners(struct request *req, const cJSON *listener_arns);
CHECKED struct reply routes_of_load_balancer(struct request *req, const char *load_balancer_arn);
CHECKED struct reply listeners_of_load_balancer(struct request *req, const char *load_balancer_arn);

CHECKED struct reply rule_describe(struct request *req, const char *rule_arn);
CHECKED const struct error *rule_set_priority(struct request *req, const char *rule_arn, long priority);

/* Turns a failure to find a listener or a rule into a wait, for as long as a new one may take to show. */
CHECKED struct progress routes_await_new(struct request *req, struct progress progress);

bool routes_send_traffic_to(const cJSON *routes, const char *group_arn);

/*
 * An anchor is the rule that attaches a pair to a listener which has no action for it. No client can match
 * it: its one source address is reserved for documentation (RFC 5737).
 */
cJSON *anchor_conditions(void);
bool route_is_anchor_shaped(const cJSON *route);
