/* Reading many services and deployment groups at once. */
#pragma once

#include "services/ecs.h"

/* From a described service. */
struct service_ref service_ref_of(const cJSON *service);
CHECKED struct reply cluster_service_arns(struct aws *aws, const char *cluster);
/* Those that are active, without their events. Each is given by its name or its ARN. */
CHECKED struct reply services_describe(struct aws *aws, const char *cluster, const cJSON *services);

CHECKED struct reply application_names(struct aws *aws);
CHECKED struct reply deployment_groups_of_application(struct aws *aws, const char *application);
