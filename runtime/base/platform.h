/* The one seam to the outside: the network and the clock. Unit tests script it; main gives the real one. */
#pragma once

#include <stdint.h>

#include "json.h"

typedef int64_t millis;
#define SECONDS(count) ((millis)(count)*1000)
#define MINUTES(count) (SECONDS(count) * 60)

enum {
    HTTP_REPLY_LIMIT = 16 * 1024 * 1024
};

struct http_request {
    const char *method;
    const char *url;
    const cJSON *headers; /* name to value */
    const char *body;     /* NULL for none */
    millis timeout;       /* 0 for none */
};

enum http_outcome {
    HTTP_ANSWERED,
    HTTP_NOT_SENT, /* no connection: the server has seen nothing */
    HTTP_BROKEN,   /* the server may have acted on the request */
    HTTP_HOPELESS, /* an untrusted certificate, a bad URL, an oversized reply */
};

struct http_response {
    enum http_outcome outcome;
    const char *problem; /* unless answered; never holds the URL's path or query */
    long status;
    const cJSON *headers; /* lower-case name to value */
    const char *body;
    size_t length;
};

struct platform {
    struct http_response (*send)(const struct http_request *request);
    millis (*now)(void); /* since the epoch, as Lambda's deadline is */
    void (*sleep)(millis duration);
};

extern const struct platform real_platform;

static inline millis millis_min(millis one, millis other)
{
    return one < other ? one : other;
}

millis random_between(millis least, millis most);
/* How long to wait before the given retry, counted from 1: doubling, capped, and jittered. */
millis backoff(int retry);
