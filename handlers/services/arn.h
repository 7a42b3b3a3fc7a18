/* What can be told from a load balancing ARN alone. */
#pragma once

#include "text.h"

/* From a name or an ARN. */
const char *target_group_name(const char *reference);
bool same_target_group(const char *reference, const char *other);

bool is_listener_arn(const char *text);
bool is_rule_arn(const char *text);
/* For a load balancer, a listener or a rule. */
bool is_on_network_load_balancer(const char *arn);
const char *load_balancer_of(const char *arn);
/* For a listener or a rule. */
const char *listener_of(const char *arn);
/* What follows the account, "targetgroup/web/0123": short enough for a message, and CloudWatch's name. */
const char *arn_resource(const char *arn);
