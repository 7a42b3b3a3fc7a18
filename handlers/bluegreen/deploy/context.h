/* What the phases of a deployment share: within one step, and from one step to the next. */
#pragma once

#include "bluegreen/deploy/spec.h"
#include "bluegreen/deploy/target.h"
#include "step.h"

/* Saved until the deployment exists. */
struct launch_state {
    const char *blocker;     /* the id of the deployment that is being waited for */
    const char *waiting_for; /* that wait, in words */
    long looked_at;          /* when the group was last read in full during that wait */
    const char *last_seen;   /* a deployment that CodeDeploy may not list yet */
    long still_live_at;      /* when a deployment that was rolled back was first seen to be live still */
    bool has_stopped_one;    /* an earlier deployment, so the logins are to be checked */
    bool is_checked;         /* the checks have passed, and only borrowed instances are awaited */
    bool may_have_created;   /* CreateDeployment has been sent, but its reply may be lost */
};

/* Saved once it does. */
struct watch_state {
    const char *id;
    struct service_ref service;
    const char *listener; /* the production listener */
    const cJSON *pair;    /* the ARNs of both target groups */
    long grace_seconds;   /* the service's health check grace period */
    long termination_seconds;
    bool expects_room; /* the cluster has a fixed size, and the check found room on it */

    const cJSON *green;        /* the new task set, as CodeDeploy last described it */
    const char *stopped_tasks; /* a hash of the list of stopped tasks that was last examined */
    bool tasks_are_hidden;     /* they may not be read */
    long unplaced_at;          /* since when ECS has had tasks to place */
    bool knows_last_step;      /* the time of a gradual shift's last step has been looked up */

    const char *new_group; /* the ARN of the target group that traffic has moved to */
    bool is_behind_nlb;
    long desired_count;
    long traffic_moved_at;
    bool ended_wait_early; /* the termination wait, for lack of time */
    long unpromoted_at;
};

struct deploy {
    struct run *run;
    const struct deploy_spec *spec;
    struct launch_state *launch;
    struct watch_state *watch;

    /* What this step's phases have found so far. */
    struct deploy_target target;
    bool is_needless;       /* the spec is met without a deployment */
    const cJSON *reverted;  /* the deployment whose predecessor is to be restored */
    struct appspec appspec; /* what will be deployed */
    const cJSON *deployment;
};

struct deploy deploy_begin_step(struct run *run, const struct deploy_spec *spec);
struct watch_state *watch_state(struct run *run);

/* From now on the phases watch this deployment. */
void deploy_watch(struct deploy *deploy, const char *id);
/* The same, for one that an earlier step or a duplicate of this run has made, perhaps with a loan. */
CHECKED struct progress deploy_take_up(struct deploy *deploy, const cJSON *deployment);
/* Stops an earlier deployment of the owner's, having noted the logins that its rollback might remove. */
CHECKED const struct error *deploy_stop_earlier(struct deploy *deploy, const cJSON *group,
                                                const cJSON *deployment);
/* Skips the remaining phases that would make a deployment. */
CHECKED struct progress deploy_nothing(struct deploy *deploy);

const char *deploy_config_name(const struct deploy *deploy);
