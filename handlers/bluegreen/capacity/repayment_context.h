/* What the phases of a repayment share: within one step, and from one step to the next. */
#pragma once

#include "bluegreen/capacity/ledger.h"
#include "bluegreen/capacity/return_choice.h"

enum {
    SECONDS_FOR_AN_INSTANCE = 480, /* the default deregistration delay, and time for a replacement to start */
    SECONDS_FOR_TASKS_TO_STOP = 1200, /* once told to, they stop after any deregistration delay */
};

struct repayment_state {
    long waiting_since;   /* for the present instance */
    const char *chosen;   /* the instance that this run has found fit to drain */
    const char *refused;  /* an instance that Auto Scaling has once refused to terminate */
    const char *leaving;  /* the instances that others were last seen returning */
    bool moves_tasks;     /* draining the chosen instance needs room on the others */
    long unlisted_since;  /* when the cluster was first seen without the chosen instance */
    const cJSON *drained; /* the id, arn and cluster of the instance that this run has set to DRAINING */
    const char *idle;     /* the draining instance that was last seen to run no task */
    long idle_since;
    long returned; /* instances that an earlier release terminated, and left on the tag */
};

struct repayment {
    struct run *run;
    struct repayment_state *state;
    const struct ledger *ledger;
    struct cluster_view cluster;
    const char *why_the_rest_stay; /* set by a phase that gives up */
};

struct repayment_state *repayment_state(struct run *run);
/* Whether the wait for the present instance is within the limit, and leaves time to close the loan. */
bool may_wait_for_instance(struct run *run, long limit_seconds);
/* The remaining instances stay. The loan is then closed, unless time has run out. */
CHECKED struct progress keep_the_rest(struct repayment *repayment, const char *why);
bool has_more_to_return(const void *subject);
/* The one that the loan's tag names, if the cluster lists it. */
const cJSON *chosen_instance(const struct repayment *repayment);
