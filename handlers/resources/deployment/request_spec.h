/* What a request asks of the deployment engine. Nothing here calls AWS. */
#pragma once

#include "bluegreen/deploy/spec.h"
#include "handler.h"

/* A member beside the properties of Custom::EcsDeployment: any change in it calls for new tasks. */
#define NEW_TASKS_MEMBER "NewTasks"

/* Both sets of properties have the shape of Custom::EcsDeployment's, whatever the request's type. */
struct release_request {
    const struct request *req;
    const cJSON *properties;
    const cJSON *old_properties;
};

struct deploy_spec spec_of_request(struct release_request request);
struct release release_in_properties(const cJSON *properties);
bool request_changes_release(struct release_request request);
/* Of the properties that make up the release. Stored in markers, so it must never change for the same ones.
 */
const char *release_hash(const cJSON *properties);
/* When a stack does not roll back, the old properties of its next Update can be those that never took effect.
 */
bool request_may_be_retry(const struct request *req);
