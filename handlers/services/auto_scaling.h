/* An EC2 Auto Scaling group. */
#pragma once

#include "aws.h"

/* NULL when there is no such group. */
CHECKED struct reply scaling_group_describe(struct aws *aws, const char *name);
/* Its instances, apart from those that are on their way out. */
cJSON *scaling_group_members(const cJSON *group);

/* Neither of these is resent, since what they were decided on may have changed by then. */
CHECKED const struct error *scaling_group_set_capacity(struct aws *aws, const char *name, long desired);
/* Lowers the group's desired capacity too, so that the instance is not replaced. */
CHECKED const struct error *scaling_group_terminate(struct aws *aws, const char *instance_id);

/* The tag is the group's alone, and is not passed on to its instances. */
CHECKED const struct error *scaling_group_tag(struct aws *aws, const char *name, const char *key,
                                              const char *value);
CHECKED const struct error *scaling_group_untag(struct aws *aws, const char *name, const char *key);
