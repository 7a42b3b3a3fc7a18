/* The forward action in a list of load balancer actions. Nothing here calls AWS. */
#pragma once

#include "json.h"

enum {
    NOT_IN_ACTION = -1
};

const cJSON *forward_action(const cJSON *actions);
/* [{TargetGroupArn, Weight}], whichever way the action spells it; empty when there is no forward. */
cJSON *forward_entries(const cJSON *actions);
long forward_weight(const cJSON *actions, const char *group_arn);
bool forward_has_group_stickiness(const cJSON *actions);
/* "blue 100, green 0". */
const char *forward_summary(const cJSON *actions);

/* The OIDC, Cognito or JWT action; NULL for none. */
const cJSON *login_action(const cJSON *actions);
bool actions_have_login(const cJSON *actions);
/* The actions' types and weights: as much as is sure to be alike in a request and in every description. */
cJSON *actions_outline(const cJSON *actions);

/* Adds the group or changes its weight; NOT_IN_ACTION removes it. */
void entries_set_weight(cJSON *entries, const char *group_arn, long weight);
/* In the same proportions, as near as can be, with no weight above AWS's limit and none brought down to 0. */
cJSON *entries_scaled_to_fit(const cJSON *entries);

/*
 * The actions with other entries, as a request may carry them. Everything else stays, members that this code
 * has never heard of included.
 */
cJSON *actions_with_entries(const cJSON *actions, const cJSON *entries);
/* The same, with one group's weight changed. */
cJSON *actions_with_weight(const cJSON *actions, const char *group_arn, long weight);
/*
 * The actions as the load balancer of this ARN takes them. Not every Network Load Balancer accepts a weight,
 * so a lone group has none there.
 */
cJSON *actions_for_load_balancer(const cJSON *actions, const char *arn);
