/* What one step of a listener's or a rule's Create or Update works with. */
#pragma once

#include "bluegreen/pair.h"
#include "resources/listener/kind.h"

/* Saved from one step to the next. */
struct route_state {
    bool was_created; /* by this request */
    bool is_adopting;
    bool is_updated; /* this request's changes are written */
    bool has_written_actions;
    long rewrites;      /* of actions that somebody wrote over */
    long login_seen_at; /* when the written login first showed */
};

struct job {
    struct request *req;
    const struct route_kind *kind;
    struct route_state *state;
    const char *parent;
    cJSON *actions; /* the template's, behind any login that a rollback keeps */

    /* What this step's phases have found so far. */
    struct pair pair;
    const cJSON *described; /* the listener or the rule; NULL while there is none */
};

struct job job_begin_step(struct request *req, const struct route_kind *kind);
const char *job_arn(const struct job *job);
const cJSON *job_present_actions(const struct job *job);
/* Whether the present actions mean what the job's do. */
bool job_actions_are_in_place(const struct job *job);
/* Whether the job's actions have a login, and the route has none. */
bool job_lacks_login(const struct job *job);

/* Whether the old properties describe this very route, and not one that it replaces. */
bool job_is_in_place(const struct job *job);
const cJSON *job_old_actions(const struct job *job);
const cJSON *job_old_pair(const struct job *job);

/* The job's actions as a request that keeps the traffic where it is, or moves it to the live group. */
CHECKED struct reply job_actions_to_write(struct job *job, bool moves_to_live);
/* Done when no deployment is rewriting the route's actions. */
CHECKED struct progress job_await_no_shift(const struct job *job);

/* Whatever has the slot that the properties name, or NULL. */
CHECKED struct reply route_in_slot(struct aws *aws, const struct route_kind *kind, const cJSON *properties);
