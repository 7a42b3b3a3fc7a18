/* The tags of a CodeDeploy or load balancing resource, as one object from key to value. */
#pragma once

#include "handler.h"

#define OUR_TAG(name) "cfn-bluegreen:" name

enum {
    MOST_TAGS = 50
};

extern const struct property tag_properties[];
/* Ownership can take three. */
#define TAGS_PROPERTY                                                                                 \
    {                                                                                                 \
        "Tags", PROPERTY_OBJECT, LIST | LOCAL, .max_items = MOST_TAGS - 3, .members = tag_properties, \
                                               .doc = "Tags that others have added are left alone"    \
    }
void tags_check(const cJSON *properties, struct mistakes *mistakes);

/* From and to [{Key, Value}]. */
cJSON *tags_from_list(const cJSON *list);
cJSON *tags_to_list(const cJSON *tags);
/* How many count towards MOST_TAGS. AWS's own do not. */
long tags_counted(const cJSON *tags);

CHECKED struct reply tags_read(struct request *req, const char *arn);
/* Sends only the differences, additions first unless there is no room for them. */
CHECKED const struct error *tags_write(struct request *req, const char *arn, const cJSON *current,
                                       const cJSON *wanted);
