/* The query protocol's form body. It is the inverse of xml_to_json, so what was read can be sent back. */
#pragma once

#include "json.h"

const char *query_encode(const char *action, const char *version, const cJSON *input);
