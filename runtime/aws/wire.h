/* One call as HTTP, in its service's protocol, and the HTTP response as a reply. */
#pragma once

#include "aws/services.h"
#include "base/platform.h"

struct wire_request {
    const char *path;
    cJSON *headers;
    const char *body;
};

/* Lambda's only operation here is an asynchronous Invoke, whose input is {FunctionName, Payload}. */
struct wire_request wire_encode(const struct service *service, const char *operation, const cJSON *input);
/*
 * An error's message is AWS's code, text and request id; the caller adds which call it was. A success that
 * cannot be read is ERROR_UNCERTAIN.
 */
CHECKED struct reply wire_decode(const struct service *service, const char *operation,
                                 const struct http_response *response);
