/* The two target groups of a blue/green service, and which of them is live. */
#pragma once

#include "domain/arn.h"
#include "domain/service.h"

#define TARGET_GROUP_PAIR_PROPERTY                                             \
    {                                                                          \
        "TargetGroupArns", PROPERTY_TEXT, REQUIRED | LIST | LOCAL,             \
            .min_items = 2, .max_items = 2, .format = &target_group_format,    \
            .doc = "The pair, with the group that the service starts in first" \
    }
#define LIVE_AND_IDLE_ATTRIBUTES                                                     \
    {"LiveTargetGroupArn", "The group that was live at this resource's last event"}, \
    {                                                                                \
        "IdleTargetGroupArn", "The other group, at the same moment"                  \
    }

struct pair_member {
    const char *reference;
    const char *arn;      /* "" when there is no such group */
    const cJSON *group;   /* as described */
    const cJSON *targets; /* once read */
};

struct pair {
    struct pair_member members[2];
    const cJSON *service_reference;
    const cJSON *service; /* NULL when it is missing */
    const char *live;     /* ARNs */
    const char *idle;
    bool live_is_a_guess; /* no task set or target shows it */
};

/* A missing group or service is no error here. On an error the pair is still safe to look at. */
CHECKED const struct error *pair_read(struct request *req, const cJSON *group_references,
                                      const cJSON *service_reference, struct pair *pair);
/* From TargetGroupArns and ECSService. Both groups must exist, and be free for that load balancer. */
CHECKED const struct error *pair_read_for(struct request *req, const char *load_balancer_arn,
                                          struct pair *pair);
/* From a deployment group as CodeDeploy describes it. */
CHECKED const struct error *pair_read_of_group(struct request *req, const cJSON *group, struct pair *pair);

void pair_check_property(const cJSON *references, const char *path, struct mistakes *mistakes);
cJSON *pair_attributes(const struct pair *pair);

bool pair_includes(const struct pair *pair, const char *reference);
bool pair_is_in_actions(const struct pair *pair, const cJSON *actions);
bool pair_shares_actions(const struct pair *pair, const cJSON *actions);
/* The two groups' weights together. */
long pair_weight(const struct pair *pair, const cJSON *actions);

/* Which member is live when no task set says so: 0 or 1. Traffic counts when the targets do not tell. */
int live_member(const bool has_targets[2], const bool has_traffic[2]);

/* The registered targets of one of the two. */
CHECKED struct reply pair_targets(struct request *req, struct pair *pair, const char *arn);
/* Every route of the load balancer that the groups are attached to. */
CHECKED struct reply pair_routes(struct request *req, const struct pair *pair);
/* The name of a member whose own stickiness rules out a weighted action, or NULL. */
CHECKED struct reply pair_sticky_member(struct request *req, const struct pair *pair);

/* Refuses a new pair that leaves out a group of the old one which has targets, and traffic on the routes. */
CHECKED const struct error *pair_check_successor(struct request *req, const struct pair *pair,
                                                 const cJSON *old_references, const cJSON *routes);
