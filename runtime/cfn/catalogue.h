/* The resource types: finding one by name, and describing them all for the docs and the JSON Schemas. */
#pragma once

#include "handler.h"

const struct resource_type *catalogue_find(const struct resource_type *const *types, const char *name);
CHECKED const struct error *catalogue_unknown(const struct resource_type *const *types, const char *name);
cJSON *catalogue_describe(const struct resource_type *const *types);
