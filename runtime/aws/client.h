/* The client behind aws.h: what it needs to know, and the hooks through which the step loop watches it. */
#pragma once

#include "aws.h"
#include "aws/sigv4.h"

/* Each is optional. */
struct aws_hooks {
    void *context;
    /* Runs before each attempt at a write, and can forbid it. */
    const struct error *(*before_write)(void *context);
    /* Runs after the pause before a retry, in which much may have happened. */
    void (*after_pause)(void *context);
    /* Whether a denial of this operation is to be reported as ERROR_DENIED_FOR_NOW. */
    bool (*may_denial_pass)(void *context, const char *operation);
};

struct aws {
    const struct platform *platform;
    struct credentials credentials;
    const char *region;
    const char *function_arn;
    const char *trace_id; /* passed on, so that Lambda's loop detection sees the chain of hand-overs */
    millis deadline;      /* no call or pause goes past it */
    bool has_written;     /* a write was sent, and not denied */
    bool is_read_only;    /* no write is sent, whoever asks for one */
    bool is_a_person;     /* the credentials are those of somebody at a terminal, not the function's role */
    struct aws_hooks hooks;
};

/* Takes the credentials and the region from the environment. What is missing there fails the first call. */
struct aws aws_from_environment(const struct platform *platform, const char *function_arn,
                                const char *trace_id);
