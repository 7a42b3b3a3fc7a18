#include "types.h"

const struct resource_type *const resource_types[] = {
    &initial_value_type,
    NULL,
};
