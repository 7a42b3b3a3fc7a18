/* What one step of a listener's or a rule's Create or Update works with. */
#pragma once

#include "bluegreen/pair.h"
#include "resources/listener/kind.h"

/* Saved from one step to the next. */
struct route_state {
    bool was_created; /* by this request */
    bool is_adopting;
    bool is_updated; /* this request's changes are written */
};

struct job {
    struct request *req;
    const struct route_kind *kind;
    struct route_state *state;
    const char *parent;
    cJSON *actions; /* the template's */

    /* What this step's phases have found so far. */
    struct pair pair;
    const cJSON *described; /* the listener or the rule; NULL while there is none */
};

struct job job_begin_step(struct request *req, const struct route_kind *kind);
const char *job_arn(const struct job *job);
const cJSON *job_present_actions(const struct job *job);

/* The template's actions as a request that keeps the traffic where it is, unless that is an empty group. */
CHECKED struct reply job_actions_to_write(struct job *job, bool routes_to_empty_group);
/* Done when no deployment is rewriting the route's actions. */
CHECKED struct progress job_await_no_shift(const struct job *job);

/* Whatever has the slot that the properties name, or NULL. */
CHECKED struct reply route_in_slot(struct aws *aws, const struct route_kind *kind, const cJSON *properties);
