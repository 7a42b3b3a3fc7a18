/* The resource types. registry.c lists them for the runtime. */
#pragma once

#include "handler.h"

extern const struct resource_type deployment_group_type;
extern const struct resource_type association_type;
extern const struct resource_type deployment_type;
extern const struct resource_type initial_value_type;
extern const struct resource_type listener_type;
extern const struct resource_type listener_rule_type;
extern const struct resource_type bluegreen_service_type;
extern const struct resource_type target_registration_type;
