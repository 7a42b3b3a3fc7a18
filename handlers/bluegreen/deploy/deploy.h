/* A blue/green deployment from beginning to end. The table in deploy.c shows its phases. */
#pragma once

#include "bluegreen/deploy/spec.h"
#include "bluegreen/pair.h"
#include "step.h"

/* One step. Done when the spec is met, with or without a deployment, and nothing is borrowed any more. */
CHECKED struct progress deploy_step(struct run *run, const struct deploy_spec *spec);
/* One step of taking back what deploy_step had under way when it failed. */
CHECKED struct progress deploy_undo(struct run *run, const struct deploy_spec *spec);
/* For an owner that is going away: stops its deployment unless traffic has moved, and repays its loan. */
CHECKED struct progress deploy_withdraw(struct run *run, const struct deploy_spec *spec);

/* The deployment that deploy_step made or took up, or "". */
const char *deploy_deployment_id(struct run *run);
/* The service can show its new tasks as PRIMARY a little after their traffic has moved. */
CHECKED struct progress deploy_await_promotion(struct run *run, const struct pair *pair);
