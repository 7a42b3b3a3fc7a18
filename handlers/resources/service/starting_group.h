/* A new service must start where its traffic will arrive, and not in another service's pair. */
#pragma once

#include "resources/service/job.h"

/* Takes the target group as it is described. */
CHECKED const struct error *check_starting_group(struct service_job *job, const cJSON *target_group);
