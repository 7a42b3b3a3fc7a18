/* What is failing now, and then the pre-flight checks. Nothing here calls AWS. */
#pragma once

#include "commands/inspection.h"

#define FINDING_ROUTE_TO_EMPTY_GROUP "RouteToEmptyGroup"
#define FINDING_LIVE_GROUP_UNHEALTHY "LiveGroupUnhealthy"

void examine(struct inspection *inspection);
