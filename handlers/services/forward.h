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

/* Adds the group or changes its weight; NOT_IN_ACTION removes it. */
void entries_set_weight(cJSON *entries, const char *group_arn, long weight);

/*
 * The actions with other entries, as a request may carry them. Everything else stays, members that this code
 * has never heard of included.
 */
cJSON *actions_with_entries(const cJSON *actions, const cJSON *entries);
/* The same, with one group's weight changed. */
cJSON *actions_with_weight(const cJSON *actions, const char *group_arn, long weight);
