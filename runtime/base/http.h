/* HTTP through libcurl, with connections kept between requests. */
#pragma once

#include <sys/types.h>

#include "base/platform.h"

/* Zero is a client with no connection yet. */
struct http_client {
    bool bypass_proxy;
    void *handle;
    pid_t opened_by;
};

/* Call it once, before forking, so that both processes share the cost of setting up TLS. */
void http_init(void);
struct http_response http_send(struct http_client *client, const struct http_request *request);
void http_disconnect(struct http_client *client);
