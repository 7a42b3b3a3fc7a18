/* The client behind aws.h: what it needs to know, and the hook through which the engine watches writes. */
#pragma once

#include "aws.h"
#include "aws/sigv4.h"

struct aws {
    const struct platform *platform;
    struct credentials credentials;
    const char *region;
    const char *function_arn;
    const char *trace_id; /* passed on, so that Lambda's loop detection sees the chain of hand-overs */
    millis deadline;      /* no call or pause goes past it */
    bool has_written;     /* a write was sent, and not denied */

    /* Optional. Runs before each attempt at a write, and can forbid it. */
    const struct error *(*before_write)(void *context);
    /* Optional. Runs after the pause before a retry, in which much may have happened. */
    void (*after_pause)(void *context);
    void *context;
};

/* Takes the credentials and the region from the environment. What is missing there fails the first call. */
struct aws aws_from_environment(const struct platform *platform, const char *function_arn,
                                const char *trace_id);
