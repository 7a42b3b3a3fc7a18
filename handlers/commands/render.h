/* The reports as a person reads them: the verdict first, and what to do last. */
#pragma once

#include "json.h"

/* For one service's report, or a list of them. */
const char *render_status(const cJSON *report, bool in_colour);
const char *render_repair(const cJSON *report, bool in_colour);
