/* What one step of a service's Create or Update works with. */
#pragma once

#include "handler.h"
#include "services/ecs.h"

/* How the request comes by its service. */
enum arrival {
    ARRIVAL_NONE, /* the resource had it already */
    ARRIVAL_CREATED,
    ARRIVAL_ADOPTED,
    ARRIVAL_FOUND, /* an earlier Create of the same logical id made it, and it was retained or has failed */
};

/* Saved from one step to the next. */
struct service_state {
    enum arrival arrival;
    const char *arn;
    const char *group_name; /* of its deployment group; "" for none */
    long refused_at;        /* when ECS first refused to create it for a reason that may pass */
    long misplaced_at;      /* when its target group was first found unfit to start in */
    bool has_sent_creation; /* whether or not the reply came */
    bool is_release_checked;
    bool owes_count; /* a rollback could not write the count yet, because traffic was shifting */
};

struct service_job {
    struct request *req;
    struct service_state *state;
    struct service_ref ref;

    /* What this step's phases have found so far. */
    const cJSON *described; /* NULL when it is missing, or a rollback may not read it */
    bool is_missing;
    const cJSON *tags;
    const cJSON *group;
};

struct service_job service_job_begin_step(struct request *req);
/* The service that the request's physical id names. Its name is "" when the id names none. */
struct service_ref service_in_id(const struct request *req);
/* Whether the request is an Update to another name or cluster. */
bool is_replacement(const struct service_job *job);
/* Of a service that was described with them. */
cJSON *service_tags(const cJSON *service);
