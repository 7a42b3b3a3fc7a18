/* Lists of targets as sets, in which a target's name is its id and its port. Nothing here calls AWS. */
#pragma once

#include "json.h"

bool is_ip_address(const char *text);

/* [{name, target}]: each target once, with the group's port filled in. */
cJSON *targets_listed(const cJSON *targets, const cJSON *group);
/* The same from DescribeTargetHealth, each with its `description`. */
cJSON *targets_described(const cJSON *descriptions, const cJSON *group);

cJSON *targets_among(const cJSON *targets, const cJSON *others);
cJSON *targets_except(const cJSON *targets, const cJSON *others);
cJSON *target_names(const cJSON *targets);

/* Lambda groups check no health unless asked to, and nothing is checked in a group that no listener uses. */
bool target_is_ready(const cJSON *described, const cJSON *group);
