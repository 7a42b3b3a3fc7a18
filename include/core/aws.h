/*
 * Calling AWS. Requests and replies are JSON trees with the API's own member names; for the XML services
 * every leaf of a reply is text. Reads are retried here. A write whose fate is unknown comes back as
 * ERROR_UNCERTAIN, and a step that fails with it is run again, so that it looks before it writes.
 */
#pragma once

#include "error.h"
#include "json.h"

struct aws;

enum aws_service {
    AWS_AUTOSCALING,
    AWS_CLOUDFORMATION,
    AWS_CODEDEPLOY,
    AWS_ECS,
    AWS_ELB,
    AWS_LAMBDA,
    AWS_SNS
};

/* What a call, or a function made of calls, comes back with. */
struct reply {
    const cJSON *body;
    const struct error *error;
};

CHECKED struct reply aws_call(struct aws *aws, enum aws_service service, const char *operation,
                              const cJSON *input);
/* For a write that is built from a read. It is never resent: the step runs again, and so reads again. */
CHECKED struct reply aws_call_once(struct aws *aws, enum aws_service service, const char *operation,
                                   const cJSON *input);
/* A write may first ask whether the work was cancelled. This asks now, so that no call comes between a read
 * and its write. */
CHECKED const struct error *aws_clear_to_write(struct aws *aws);
/* The items of one list member, over all pages. */
CHECKED struct reply aws_list(struct aws *aws, enum aws_service service, const char *operation,
                              const cJSON *input, const char *member);

/* A call that describes so many ids at a time. */
struct aws_batch_call {
    enum aws_service service;
    const char *operation;
    const char *ids_member;
    long batch_size;
    const char *result_member;
    /* Optional. Keeps what is needed of an item, so that a long list of large ones fits in memory. */
    cJSON *(*digest)(const cJSON *item);
};

/* The items that describe the ids, over all batches. */
CHECKED struct reply aws_describe(struct aws *aws, const struct aws_batch_call *call, const cJSON *input,
                                  const cJSON *ids);

/* The ARN of a resource in the function's own partition, region and account. */
const char *aws_arn(const struct aws *aws, const char *service, const char *resource);

#define autoscaling(aws, operation, input) aws_call(aws, AWS_AUTOSCALING, operation, input)
#define codedeploy(aws, operation, input) aws_call(aws, AWS_CODEDEPLOY, operation, input)
#define ecs(aws, operation, input) aws_call(aws, AWS_ECS, operation, input)
#define elb(aws, operation, input) aws_call(aws, AWS_ELB, operation, input)

static inline struct reply reply_of(const cJSON *body)
{
    return (struct reply){.body = body};
}

static inline struct reply reply_error(const struct error *error)
{
    return (struct reply){.error = error};
}

/* Nothing was found, and nothing went wrong. */
static inline bool reply_is_empty(struct reply reply)
{
    return !reply.body && !reply.error;
}

/* One part of the body, or the error. */
static inline struct reply reply_part(struct reply reply, const char *path)
{
    return (struct reply){json_get(reply.body, path), reply.error};
}

/* Turns the error with this code, which says that something is not there, into an empty reply. */
static inline struct reply reply_unless(struct reply reply, const char *code)
{
    return error_has_code(reply.error, code) ? reply_of(NULL) : reply;
}
