/* The life of a listener or a rule whose actions follow the live group. A kind supplies what differs. */
#pragma once

#include "domain/ownership.h"
#include "listener/actions.h"

/* Listeners and rules are "entries" here: each has a parent, and a slot that is unique within it. */
struct routing_kind {
    const char *noun;
    const char *arn_member;     /* in the API */
    const char *actions_member; /* these three in the API and in the properties */
    const char *parent_member;
    const char *slot_member;
    const char *missing_code;
    const char *slot_taken_code;
    const char *delete_operation;

    bool (*is_arn)(const char *text);
    const char *(*parent_of)(const char *arn);
    struct reply (*describe)(struct request *req, const char *arn);
    struct reply (*list)(struct request *req, const char *parent_arn);
    /* `input` holds the actions and the tags. */
    struct reply (*create)(struct request *req, cJSON *input);
    /* The members, beside the actions, that a Modify call has to change. */
    cJSON *(*changed_settings)(const cJSON *properties, const cJSON *entry);
    /* Both optional. They bring up to date what that call cannot, before it and after it. */
    const struct error *(*update_first)(struct request *req, const cJSON *entry);
    const struct error *(*update_last)(struct request *req, const cJSON *entry);
    /* Optional. More attributes than the ARN and the pair. */
    void (*add_attributes)(cJSON *attributes);
};

#define ROUTING_PROPERTIES(what) \
    TAGS_PROPERTY, TARGET_GROUP_PAIR_PROPERTY, ECS_SERVICE_PROPERTY, ADOPT_EXISTING_PROPERTY(what)

void routing_check(const struct routing_kind *kind, const cJSON *properties, struct mistakes *mistakes);
CHECKED struct progress routing_apply(struct request *req, const struct routing_kind *kind);
CHECKED struct progress routing_remove(struct request *req, const struct routing_kind *kind);
