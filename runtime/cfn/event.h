/* An invocation's payload as a request: from CloudFormation, directly or through SNS, or from Terraform. */
#pragma once

#include "base/platform.h"
#include "handler.h"

enum {
    EVENT_SIZE_LIMIT = 1024 * 1024
};

/* The member that an invocation adds to the event when it hands over to the next. */
#define HAND_OVER_MEMBER "CfnBlueGreen"

enum event_source {
    EVENT_UNUSABLE,
    EVENT_CLOUDFORMATION,
    EVENT_TERRAFORM
};

struct event {
    enum event_source source;
    const cJSON *json; /* without SNS's wrapping */
    enum request_type type;
    const char *resource_type;
    const char *physical_id;
    const char *owner;
    const cJSON *properties;
    const cJSON *old_properties;
    const char *response_url;
    millis issued; /* by the response URL's X-Amz-Date; 0 when it has none */
    millis service_timeout;
    /* Why it cannot be served. Unless the source is EVENT_UNUSABLE it can still be answered. */
    const struct error *flaw;
};

/* "Create", "Update" or "Delete". */
const char *event_request_name(const struct event *event);
/* "Terraform" on that route. */
const char *event_logical_id(const struct event *event);
/* "" on Terraform's route. */
const char *event_stack_name(const struct event *event);

struct event event_read(const char *payload, size_t length);
/* Only what is needed to answer. Its cost stays small whatever the properties hold. */
struct event event_read_envelope(const char *payload, size_t length);
