/* The two target groups of a blue/green service, and which of them is live. */
#pragma once

#include "services/arn.h"
#include "services/ecs.h"

struct pair_member {
    const char *reference; /* its name or its ARN */
    const char *arn;       /* "" when there is no such group */
    const cJSON *group;    /* as described */
    const cJSON *targets;  /* once read */
};

/* What the service itself shows of the tasks that have the production traffic. What it does not show is "".
 */
struct serving {
    const char *target_group; /* its ARN, which need not be of the pair */
    const char *task_definition;
    const char *revision; /* the service revision's ARN, under ECS's own blue/green */
};

struct pair {
    struct pair_member members[2];
    struct service_ref service_ref;
    const cJSON *service; /* NULL when it is missing */
    struct serving serving;
    const char *live; /* ARNs; "" until known */
    const char *idle;
    bool service_shows_live;
    bool live_is_a_guess;    /* neither the service nor the targets show it */
    bool service_may_be_new; /* set by a caller that may be running before the service is made */
};

/* A pair of which only the names are known. */
struct pair pair_named(const cJSON *group_references, struct service_ref service);
/* A missing group or service is no error here. On an error the pair is still safe to look at. */
CHECKED const struct error *pair_read(struct aws *aws, const cJSON *group_references,
                                      struct service_ref service, struct pair *pair);
/* The end of that, for a caller that has read the service and each member's `group` and `arn` itself. */
CHECKED const struct error *pair_find_live(struct aws *aws, struct pair *pair);
/* From a deployment group as CodeDeploy describes it. */
CHECKED const struct error *pair_read_of_group(struct aws *aws, const cJSON *group, struct pair *pair);

bool pair_includes(const struct pair *pair, const char *reference);
bool pair_includes_all(const struct pair *pair, const cJSON *references);
bool pair_is_in_actions(const struct pair *pair, const cJSON *actions);
/* Whether the actions forward to a third group too. */
bool pair_shares_actions(const struct pair *pair, const cJSON *actions);
/* The two groups' weights together. */
long pair_weight(const struct pair *pair, const cJSON *actions);
/* The ARN of the group that holds the service's PRIMARY task set, which need not be of the pair; or "". */
const char *pair_primary_group(const struct pair *pair);

/* Which member is live when the service does not say: 0 or 1. Traffic counts when the targets do not tell. */
int live_member(const bool has_targets[2], const bool has_traffic[2]);

/* The registered targets of one of the two. */
CHECKED struct reply pair_targets(struct aws *aws, struct pair *pair, const char *arn);
/* Of those that have been read, which is all of them unless the service shows the live group. */
bool pair_has_targets(const struct pair *pair);
/* Every route of the load balancer that the groups are attached to. */
CHECKED struct reply pair_routes(struct aws *aws, const struct pair *pair);
/* The name of a member whose own stickiness rules out a weighted action, or NULL. */
CHECKED struct reply pair_sticky_member(struct aws *aws, const struct pair *pair);

/* Refuses a new pair that leaves out a group of the old one which has targets, and traffic on the routes. */
CHECKED const struct error *pair_check_successor(struct aws *aws, const struct pair *pair,
                                                 const cJSON *old_references, const cJSON *routes);
