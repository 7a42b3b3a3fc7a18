/* AWS Signature Version 4. libcurl's own signs Invoke by ARN wrongly before version 8.9. */
#pragma once

#include "base/platform.h"

struct credentials {
    const char *key_id;
    const char *secret;
    const char *token; /* NULL or "" for none */
};

struct sigv4_request {
    const char *method;
    const char *path;     /* as it is sent */
    const char *query;    /* as it is sent, without the "?" */
    const cJSON *headers; /* all that are signed; a name may repeat */
    const char *body;
    const char *region;
    const char *service;
    const char *timestamp;
};

/* The value of X-Amz-Date. */
const char *sigv4_timestamp(millis now);
const char *sigv4_canonical_request(const struct sigv4_request *request);
/* The value of Authorization. */
const char *sigv4_authorization(const struct sigv4_request *request, const struct credentials *credentials);
