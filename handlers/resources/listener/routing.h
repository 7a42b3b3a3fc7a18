/* The Create and the Update of a listener or a rule whose actions follow the live group. */
#pragma once

#include "resources/common/ownership.h"
#include "resources/common/request_pair.h"
#include "resources/listener/kind.h"

#define ROUTING_PROPERTIES(what) \
    TAGS_PROPERTY, TARGET_GROUP_PAIR_PROPERTY, ECS_SERVICE_PROPERTY, ADOPT_EXISTING_PROPERTY(what)

void routing_check(const struct route_kind *kind, const cJSON *properties, struct mistakes *mistakes);
CHECKED struct progress routing_apply(struct request *req, const struct route_kind *kind);
cJSON *routing_attributes_as_they_are(struct request *req, const struct route_kind *kind);
