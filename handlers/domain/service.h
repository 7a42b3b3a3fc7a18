/* An ECS service. A reference to one is {ClusterName, ServiceName}. */
#pragma once

#include "handler.h"

extern const struct property service_reference_properties[];
#define ECS_SERVICE_PROPERTY                                                                                 \
    {                                                                                                        \
        "ECSService", PROPERTY_OBJECT, REQUIRED | LOCAL,                                                     \
            .members = service_reference_properties,                                                         \
            .doc = "The service, which need not exist yet. Give its name as a literal: a `GetAtt` can be a " \
                   "cycle"                                                                                   \
    }

const char *service_title(const cJSON *reference);

/* NULL when it is missing or not active. */
CHECKED struct reply service_describe(struct request *req, const cJSON *reference);

/* A service that has had the ECS controller reports deployments in their place, with fewer members. */
const cJSON *service_task_sets(const cJSON *service);
const cJSON *service_primary(const cJSON *service);

/* The service's tasks whose desired status is RUNNING or STOPPED: their ARNs, and the tasks for those. */
CHECKED struct reply service_task_arns(struct request *req, const cJSON *reference,
                                       const char *desired_status);
CHECKED struct reply tasks_describe(struct request *req, const char *cluster, const cJSON *task_arns);
CHECKED struct reply task_definition_describe(struct request *req, const char *task_definition);
