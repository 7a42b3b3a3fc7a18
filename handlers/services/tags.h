/* The tags of a CodeDeploy, ECS or load balancing resource, as one object from key to value. */
#pragma once

#include "aws.h"

#define OUR_TAG(name) "cfn-bluegreen:" name

enum {
    MOST_TAGS = 50
};

/* From and to [{Key, Value}], which ECS spells in lower case. */
cJSON *tags_from_list(const cJSON *list);
cJSON *tags_to_list(const cJSON *tags);
cJSON *tags_to_ecs_list(const cJSON *tags);
/* How many count towards MOST_TAGS. AWS's own do not. */
long tags_counted(const cJSON *tags);

CHECKED struct reply tags_read(struct aws *aws, const char *arn);
/* Sends only the differences, additions first unless there is no room for them. */
CHECKED const struct error *tags_write(struct aws *aws, const char *arn, const cJSON *current,
                                       const cJSON *wanted);
