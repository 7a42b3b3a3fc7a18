/* The properties of Custom::BlueGreenService. */
#pragma once

#include "handler.h"
#include "services/ecs.h"

extern const struct property bluegreen_service_properties[];
void service_check_properties(const cJSON *properties, struct mistakes *mistakes);

/* From Cluster and ServiceName. */
struct service_ref service_of_properties(const cJSON *properties);
/* Whether a TaskDefinition is without its revision, as the CDK writes it. */
bool is_bare_family(const char *task_definition);
