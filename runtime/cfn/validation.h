/* Turns properties as people write them into the table's names and types, and finds the mistakes. */
#pragma once

#include "handler.h"

/* Where ARNs have to point when only their name is kept. An empty member matches anything. */
struct home {
    const char *region;
    const char *stack_account;
    const char *function_account;
};

struct validated {
    cJSON *properties;         /* without the invalid ones */
    const struct error *error; /* all the mistakes together, or NULL */
};

struct validated validate(const struct resource_type *type, const cJSON *given, struct home home);
