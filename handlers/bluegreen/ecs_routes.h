/* What ECS's own blue/green needs of the routes that forward to its pair. Nothing here calls AWS. */
#pragma once

#include "bluegreen/findings.h"
#include "bluegreen/pair.h"

bool is_under_ecs_blue_green(const struct pair *pair);

/* Adds a finding if the route sends traffic to the pair, but ECS will never shift it. */
void ecs_check_is_shifted(const struct pair *pair, const cJSON *route, struct findings *findings);
/* That, and whatever would make the next deployment fail, for all the routes of the load balancer. */
void ecs_check_routes(const struct pair *pair, const cJSON *routes, struct findings *findings);
/* Whether the next deployment would fail because of the weights of this one of the routes. */
bool ecs_route_blocks_deployment(const struct pair *pair, const cJSON *routes, const cJSON *route);
