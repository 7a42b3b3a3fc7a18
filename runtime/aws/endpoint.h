/* Where a service is reached, by the region and the environment variables that AWS's SDKs obey. */
#pragma once

#include "aws/services.h"

struct endpoint {
    const char *origin; /* "https://host[:port]" */
    const char *host;   /* the Host header */
    const char *path;   /* "" unless an override has one */
    const struct error *error;
};

struct endpoint endpoint_of(const struct service *service, const char *region);
/* Whether AWS_ENDPOINT_URL is plain http, which is how emulators are used. */
bool endpoint_is_emulated(void);
