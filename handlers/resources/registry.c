#include "resources/types.h"

const struct resource_type *const resource_types[] = {
    &deployment_group_type,    &association_type,       &deployment_type,
    &initial_value_type,       &listener_type,          &listener_rule_type,
    &target_registration_type, &bluegreen_service_type, NULL,
};
