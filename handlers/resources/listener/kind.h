/* Listeners and rules live the same life, and are both called routes here. A kind supplies what differs. */
#pragma once

#include "handler.h"

/* A route has a parent, and a slot that is unique within it: a load balancer and a port, or a listener and a
 * priority. */
struct route_kind {
    const char *noun;
    const char *arn_member;     /* in the API */
    const char *actions_member; /* these three in the API and in the properties */
    const char *parent_member;
    const char *slot_member;
    const char *slot_taken_code;

    bool (*is_arn)(const char *text);
    const char *(*parent_of)(const char *arn);
    struct reply (*describe)(struct aws *aws, const char *arn);
    struct reply (*list)(struct aws *aws, const char *parent_arn);
    /* `input` holds the actions and the tags. */
    struct reply (*create)(struct request *req, cJSON *input);
    /* The members, beside the actions, that a Modify call has to change. */
    cJSON *(*changed_settings)(const cJSON *properties, const cJSON *described);
    /* Both optional. They bring up to date what that call cannot, before it and after it. */
    const struct error *(*update_first)(struct request *req, const cJSON *described);
    const struct error *(*update_last)(struct request *req, const cJSON *described);
    /* Adds more attributes than the ARN and the pair. It gives each a value even when it fails. */
    const struct error *(*add_attributes)(struct aws *aws, const char *arn, cJSON *attributes);
};
