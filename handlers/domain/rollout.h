/* A CodeDeploy deployment: where it stands, and the ways to bring it to an end. */
#pragma once

#include "handler.h"

/* NULL when there is no such deployment. */
CHECKED struct reply rollout_describe(struct request *req, const char *id);
/* Its one ECS target, which appears when it starts. */
CHECKED struct reply rollout_target(struct request *req, const cJSON *rollout,
                                    const cJSON *service_reference);

/* The task set that a target is moving traffic to. Its id is "identifer", as AWS misspells it. */
const cJSON *rollout_green(const cJSON *target);
const char *rollout_id(const cJSON *rollout);
bool rollout_is_active(const cJSON *rollout);
bool rollout_takes_another_back(const cJSON *rollout);
bool rollout_has_moved_traffic(const cJSON *rollout, const cJSON *target);

/*
 * What still holds the group on account of this deployment: itself, its rollback, or itself while a rollback
 * is yet to appear. NULL once all is over.
 */
CHECKED struct reply rollout_remainder(struct request *req, const cJSON *rollout);

struct hold {
    const cJSON *rollout; /* NULL when nothing holds the group */
    bool is_baking;       /* it is in its termination wait */
    const struct error *error;
};

/* How far a deployment that was just looked for has come. An error in that look is passed on. */
CHECKED struct hold rollout_hold(struct request *req, struct reply found, const cJSON *service_reference);

/* What holds the group, if anything. */
CHECKED struct reply rollout_holding(struct request *req, const cJSON *group);
/* The deployment that gave the service a second task set, or "". */
const char *rollout_id_of_newest_tasks(const cJSON *service);
/* What is shifting the service's traffic, as a phrase for "waiting for ...", or NULL. */
CHECKED struct reply rollout_shifting(struct request *req, const cJSON *service,
                                      const cJSON *service_reference);

/* These ask once in a request, and put up with a deployment that has just ended. */
CHECKED const struct error *rollout_stop(struct request *req, const cJSON *rollout);
CHECKED const struct error *rollout_end_termination_wait(struct request *req, const cJSON *rollout);

CHECKED const struct error *rollout_approve(struct request *req, const cJSON *rollout);
/* Ends its termination wait, or stops it and rolls it back if it is not that far. */
CHECKED const struct error *rollout_wind_up(struct request *req, struct hold hold);

/* Waits until nothing remains of it. */
CHECKED struct progress rollout_await(struct request *req, const char *id);
