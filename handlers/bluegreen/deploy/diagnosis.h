/* Why a deployment did not work, in the words of whoever knows best. */
#pragma once

#include "services/ecs.h"

/* CodeDeploy's own account of a deployment that has failed or been stopped. */
CHECKED const struct error *deployment_failure(const cJSON *deployment);
/* Those of a service's stopped tasks that belong to the task set, and were not stopped on purpose. */
cJSON *failed_tasks(const cJSON *tasks, const char *task_set_id);
/* Of those, the one that best says why; NULL for none. */
const cJSON *most_telling_task(const cJSON *failures);
const char *failed_task_summary(const cJSON *task);
/* The newest event, since the deployment began, in which ECS is "unable to" do something; or "". */
const char *placement_trouble(struct aws *aws, const cJSON *deployment, struct service_ref service);

/*
 * The likely cause as a sentence, or "": a failed hook, a stopped task, a placement event or a health check.
 * Ask before stopping the deployment, which removes the evidence. What cannot be read is passed over.
 */
const char *deployment_diagnose(struct aws *aws, const cJSON *deployment, struct service_ref service,
                                const cJSON *hooks);
