/* The pair of a type that has the properties TargetGroupArns and ECSService, and writes its routes. */
#pragma once

#include "bluegreen/pair.h"
#include "resources/common/shared_properties.h"

#define TARGET_GROUP_PAIR_PROPERTY                                             \
    {                                                                          \
        "TargetGroupArns", PROPERTY_TEXT, REQUIRED | LIST | LOCAL,             \
            .min_items = 2, .max_items = 2, .format = &target_group_format,    \
            .doc = "The pair, with the group that the service starts in first" \
    }
void pair_check_property(const cJSON *properties, struct mistakes *mistakes);

#define LIVE_AND_IDLE_ATTRIBUTES                                                     \
    {"LiveTargetGroupArn", "The group that was live at this resource's last event"}, \
    {                                                                                \
        "IdleTargetGroupArn", "The other group, at the same moment"                  \
    }
cJSON *pair_attributes(const struct pair *pair);

/* A missing group or service is no error here. */
CHECKED const struct error *pair_read_from(struct request *req, const cJSON *properties, struct pair *pair);
/* From the request's properties. Both groups must exist, and be free for that load balancer. */
CHECKED const struct error *pair_require(struct request *req, const char *load_balancer_arn,
                                         struct pair *pair);
/* As far as it can be read, for the attributes of a rollback that has given up. */
struct pair pair_as_it_is(struct request *req);

/*
 * A rollback begins with this. If the reverted update both changed the pair and deployed to its new group,
 * the old pair cannot come back until that deployment has, and the deployment's own rollback comes too late.
 */
CHECKED struct progress await_return_to_pair(struct request *req, const struct pair *pair);
/* Every Create and Update begins with this. Done when the pair that was just read can be acted on. */
CHECKED struct progress await_settled_pair(struct request *req, struct pair *pair);
/* Only for a service under ECS's own blue/green. */
void warn_of_unshifted_routes(struct request *req, const struct pair *pair, const cJSON *routes);
/* An `undo` step. The rollback keeps whatever weights it finds, so it would not mend an overtaken write. */
CHECKED struct progress confirm_written_routes(struct request *req);
