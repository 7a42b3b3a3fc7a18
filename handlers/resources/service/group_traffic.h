/* Whether clients reach a target group, which is given as it is described. */
#pragma once

#include "aws.h"

/* The ARNs of the groups that get the traffic of the routes which name this one, at whatever weight. */
CHECKED struct reply receivers_of_routes_naming(struct aws *aws, const cJSON *target_group);
CHECKED const struct error *target_group_has_traffic(struct aws *aws, const cJSON *target_group,
                                                     bool *answer);
