/* A route is a listener's default action or one of its rules, as DescribeRules gives either. */
#pragma once

#include "aws.h"

/* A member that a reader may add to a route, such as "HTTPS:443", for route_title to use in place of an id.
 */
#define LISTENER_TITLE "ListenerTitle"
/* "true" in the default route of a listener that is listed, but is too new for its rules to be described. */
#define RULES_ARE_HIDDEN "RulesAreHidden"

/* Where its actions are written: the rule's ARN, or for the default action the listener's. */
const char *route_address(const cJSON *route);
const char *route_listener(const cJSON *route);
const cJSON *route_actions(const cJSON *route);
const char *route_title(const cJSON *route);
bool routes_send_traffic_to(const cJSON *routes, const char *group_arn);
/* The highest priority that none of a listener's routes has; 0 when there is none. */
long highest_free_priority(const cJSON *routes);

/* NULL when the rule or the listener is gone. */
CHECKED struct reply route_describe(struct aws *aws, const char *address);
CHECKED struct reply routes_of_listener(struct aws *aws, const char *listener_arn);
/* The same, but NULL when the listener is gone. */
CHECKED struct reply routes_unless_gone(struct aws *aws, const char *listener_arn);
CHECKED struct reply routes_of_described_listeners(struct aws *aws, const cJSON *listeners);
CHECKED struct reply routes_of_load_balancer(struct aws *aws, const char *load_balancer_arn);
/*
 * Sends the actions and any other changes, in one call or none, which is never resent. Either may be NULL.
 * Actions are written through bluegreen/traffic.h.
 */
CHECKED const struct error *route_modify(struct aws *aws, const char *address, const cJSON *actions,
                                         const cJSON *changes);
/* Deletes a rule, or a whole listener. One that is gone already is no error. */
CHECKED const struct error *route_delete(struct aws *aws, const char *address);

/* Each gives NULL when what it names is gone. */
CHECKED struct reply listeners_of_load_balancer(struct aws *aws, const char *load_balancer_arn);
CHECKED struct reply listener_describe(struct aws *aws, const char *listener_arn);
CHECKED struct reply rule_describe(struct aws *aws, const char *rule_arn);
CHECKED const struct error *rule_set_priority(struct aws *aws, const char *rule_arn, long priority);

/* Whether an error says that a listener or a rule is not there. */
bool is_route_not_found(const struct error *error);
/*
 * Turns such an error about this address into an empty reply, but only if its parent does not list it either.
 * AWS says "not found" of what is new, too. That error stays, for the caller to wait out.
 */
CHECKED struct reply unless_route_is_gone(struct aws *aws, const char *address, struct reply reply);
