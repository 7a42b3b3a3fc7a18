#include "bluegreen/codedeploy_shift.h"

#include "bluegreen/blocking_deployment.h"

/* The newer of the two when a deployment has added a task set; NULL while the service has only one. */
static const cJSON *added_task_set(const cJSON *service)
{
    const cJSON *newest = NULL;
    long count = 0;
    json_each(task_set, service_task_sets(service)) {
        if (text_is_one_of(json_text(task_set, "status"), TEXTS("DRAINING", "INACTIVE")))
            continue;
        count++;
        if (!newest || json_number(task_set, "createdAt") > json_number(newest, "createdAt"))
            newest = task_set;
    }
    if (count < 2)
        return NULL;
    return newest;
}

const char *deployment_of_newest_tasks(const cJSON *service)
{
    const char *id = json_text(added_task_set(service), "externalId");
    if (!is_deployment_id(id))
        return "";
    return id;
}

struct progress codedeploy_await_no_shift(struct run *run, const struct pair *pair)
{
    const cJSON *added = added_task_set(pair->service);
    if (!added)
        return done();
    bool is_promoted = json_is(added, "status", "PRIMARY");

    /* A service without task sets names no deployment; the promotion of the new tasks is all that shows. */
    const char *id = deployment_of_newest_tasks(pair->service);
    if (!*id && is_promoted)
        return done();
    if (!*id)
        return again("the deployment of %s to move its traffic", service_title(pair->service_ref));

    struct blocking_deployment blocking =
        blocking_examine(run, blocking_after_id(run, id), pair->service_ref);
    if (blocking.error || !blocking.deployment)
        return done_unless(blocking.error);
    /* Until the service shows the promotion, it names the wrong group as live. */
    if (blocking.is_in_termination_wait && is_promoted)
        return done();
    return again("deployment %s to finish shifting traffic", deployment_id(blocking.deployment));
}
