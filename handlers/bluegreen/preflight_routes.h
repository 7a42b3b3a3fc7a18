/* The pre-flight checks of the routes that forward to a pair, under CodeDeploy. */
#pragma once

#include "bluegreen/preflight_subject.h"

#define FINDING_PRODUCTION_ROUTE_TO_IDLE "ProductionRouteToIdleGroup"
/* How CodeDeploy fails a deployment over that. */
#define PRIMARY_NOT_BEHIND_LISTENER "\"Primary taskset target group must be behind listener\""

/* The subject must have its group, its routes, and a pair of two groups. */
void preflight_check_routes(const struct preflight *subject, struct findings *findings);
