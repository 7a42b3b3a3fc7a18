/* One text, number or boolean, read by its row of a property table. */
#pragma once

#include "cfn/validation.h"

struct scalar {
    cJSON *value;
    const char *mistake; /* follows the property's path; NULL when there is a value */
};

struct scalar scalar_read(const struct property *row, const cJSON *given, struct home home);
/* Like scalar_read, but takes any text and any number: AWS may know values that the table does not. */
cJSON *scalar_coerce(const struct property *row, const cJSON *given);
/* The cluster or application that an ARN names beside the thing itself, or "". */
const char *scalar_parent(const struct property *row, const cJSON *given);
