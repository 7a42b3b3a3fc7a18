/* The shapes of names and ARNs, and what can be told from an ARN alone. */
#pragma once

#include "schema.h"

#define ARN_PATTERN(service) "arn:[a-z-]+:" service ":[a-z0-9-]*:[0-9]*:"

/* These accept a name or an ARN, and keep the name. */
extern const struct format cluster_format;
extern const struct format service_format;
extern const struct format application_format;
extern const struct format deployment_group_format;
extern const struct format deployment_config_format;
extern const struct format target_group_name_format;

/* These keep what was given. */
extern const struct format target_group_format;
extern const struct format load_balancer_format;
extern const struct format listener_format;
extern const struct format any_arn_format;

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
