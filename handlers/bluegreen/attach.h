/* What a listener needs so that both groups of a pair are attached to it. Nothing here calls AWS. */
#pragma once

#include "bluegreen/pair.h"

/* The route's actions with both groups in them, or NULL when they need no change. */
cJSON *attached_actions(const struct pair *pair, const cJSON *actions, bool idle_is_empty);

/*
 * An anchor is the rule that attaches a pair to a listener which has no action for it. No client can match
 * it: its one source address is reserved for documentation (RFC 5737).
 */
cJSON *anchor_conditions(void);
cJSON *anchor_actions(const struct pair *pair);
bool route_is_anchor_shaped(const cJSON *route);
