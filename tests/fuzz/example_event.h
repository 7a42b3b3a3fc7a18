/* Events made from a type's own table, so that a new type is fuzzed without a word being added here. */
#pragma once

#include "handler.h"

/* Has only the properties that it needs. An Update changes none of them. */
cJSON *example_event(const struct resource_type *type, const char *request_type, const char *id);
/* '0' is the first type. Any byte chooses one. */
const struct resource_type *type_chosen_by(char byte);
