/* What a listener needs so that both groups of a pair are attached to it. Nothing here calls AWS. */
#pragma once

#include "domain/pair.h"

/* The route's actions with both groups in them, or NULL when they need no change. */
cJSON *attached_actions(const struct pair *pair, const cJSON *actions, bool idle_is_empty);
cJSON *anchor_actions(const struct pair *pair);
/* The highest priority that none of a listener's routes has; 0 when there is none. */
long highest_free_priority(const cJSON *routes);
