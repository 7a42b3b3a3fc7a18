/* What a name or an ARN in a property must look like. */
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
