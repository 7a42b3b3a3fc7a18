/* What repair would do to a service, and whether it may. Nothing here calls AWS. */
#pragma once

#include "commands/inspection.h"

/* Why nothing may be written, as a sentence; or NULL. `has_begun` says that some route may have been. */
const char *repair_refusal(const struct inspection *inspection, bool has_begun);
/* The routes that are to be pointed at the live group. */
cJSON *routes_to_repair(const struct inspection *inspection);
/* What becomes of such a route's actions. */
cJSON *repaired_actions(const struct inspection *inspection, const cJSON *route);
