/* What a user may have meant by a name that is not known. */
#pragma once

#include "json.h"

/* ". Did you mean X?" for the closest of the names, or "" when none is close. */
const char *suggest_nearest(const char *given, const cJSON *names);
