/* Whether clients reach a target group, which is given as it is described. */
#pragma once

#include "aws.h"

CHECKED const struct error *target_group_has_traffic(struct aws *aws, const cJSON *target_group,
                                                     bool *answer);
/*
 * Refuses a group that gets no traffic, while a route that names it sends its traffic to a group with no
 * targets. A service that started there would run, and every client would get a 503.
 */
CHECKED const struct error *check_traffic_would_arrive(struct aws *aws, const cJSON *target_group);
