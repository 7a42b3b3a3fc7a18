/* Finding the deployment groups of services, and what they say. */
#pragma once

#include "bluegreen/setup.h"
#include "step.h"

/*
 * The groups of the described services, read in batches. Every application is searched if `application` is
 * "". Each group also holds its latest deployment, for codedeploy_latest_deployment.
 */
CHECKED struct reply codedeploy_find_groups(struct run *run, const cJSON *services, const char *application);

struct setup setup_of_group(const cJSON *group);
/* `groups` are those that codedeploy_find_groups gave. */
struct setup codedeploy_setup(const cJSON *service, const cJSON *groups);
CHECKED const struct error *codedeploy_latest_deployment(struct run *run, const cJSON *service,
                                                         const struct setup *setup, bool wants_diagnosis,
                                                         struct deployment_summary *summary);
