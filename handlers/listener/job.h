/* What one step of a listener's or a rule's Create or Update works with. */
#pragma once

#include "listener/routing.h"

/* The state. It travels in the hand-over, so the names are a stored format. */
#define CREATED "created"     /* this request made the entry */
#define ADOPTING "adopting"   /* it is taking the entry over */
#define CONVERGED "converged" /* its changes are written */

struct job {
    const struct routing_kind *kind;
    const char *parent;
    struct pair pair;
    cJSON *actions;     /* the template's */
    const cJSON *entry; /* as described; NULL while there is none */
};

const char *job_entry_arn(const struct job *job);
const cJSON *job_entry_actions(const struct job *job);

/* The template's actions as a request that keeps the traffic where it is, unless it is lost there. */
CHECKED struct reply job_actions(struct request *req, struct job *job, bool is_lost);
/* Done when no deployment is rewriting the entry's actions. */
CHECKED struct progress job_await_calm(struct request *req, const struct job *job);
