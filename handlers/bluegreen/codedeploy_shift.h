/* Telling from a service alone, without knowing its deployment group, that CodeDeploy is shifting its
 * traffic. */
#pragma once

#include "bluegreen/pair.h"
#include "step.h"

CHECKED struct progress codedeploy_await_no_shift(struct run *run, const struct pair *pair);
/* The deployment that gave the service a second task set, or "". */
const char *deployment_of_newest_tasks(const cJSON *service);
