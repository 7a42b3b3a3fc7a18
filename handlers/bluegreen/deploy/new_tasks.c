#include "bluegreen/deploy/new_tasks.h"

#include "bluegreen/deploy/diagnosis.h"

enum {
    SECONDS_TO_BE_PLACED = 40
};

static const struct error *without_tasks(struct deploy *deploy, const struct error *error)
{
    deploy->watch->tasks_are_hidden = error->kind == ERROR_DENIED;
    return downgrade_denial_to_warning(deploy->run, error);
}

const struct error *check_stopped_tasks(struct deploy *deploy)
{
    struct watch_state *watch = deploy->watch;
    long limit = deploy->spec->max_failed_tasks;
    if (limit == 0 || !watch->green || watch->tasks_are_hidden)
        return NULL;
    struct reply arns = service_task_arns(deploy->run->aws, watch->service, "STOPPED");
    if (arns.error)
        return without_tasks(deploy, arns.error);

    /* Describing costs a call, so it is done only when the list has changed. */
    const char *list_hash = text_digest(json_fingerprint(arns.body), 16);
    if (json_count(arns.body, "") < limit || text_equal(watch->stopped_tasks, list_hash))
        return NULL;
    struct reply tasks = tasks_describe(deploy->run->aws, watch->service.cluster, arns.body);
    if (tasks.error)
        return without_tasks(deploy, tasks.error);
    watch->stopped_tasks = list_hash;

    long failures = json_count(failed_tasks(tasks.body, json_text(watch->green, "identifer")), "");
    if (failures < limit)
        return NULL;
    return error_new("Deployment %s was given up after %s stopped (MaxFailedTasks is %ld).", watch->id,
                     text_count(failures, "new task"), limit);
}

/* The capacity check does not count everything, and a cluster of fixed size will never find more room. */
const struct error *check_placement(struct deploy *deploy)
{
    struct watch_state *watch = deploy->watch;
    long placed = json_int(watch->green, "runningCount") + json_int(watch->green, "pendingCount");
    if (!watch->expects_room || placed >= json_int(watch->green, "desiredCount")) {
        watch->unplaced_at = 0;
        return NULL;
    }
    if (run_seconds_since(deploy->run, &watch->unplaced_at) < SECONDS_TO_BE_PLACED)
        return NULL;
    watch->unplaced_at = 0;
    if (!text_contains(placement_trouble(deploy->run->aws, deploy->deployment, watch->service),
                       "unable to place"))
        return NULL;
    return error_new("Deployment %s was given up, since its tasks cannot be placed. Capacity.Check: Warn "
                     "would wait for room.",
                     watch->id);
}

const struct error *count_young_tasks(struct deploy *deploy, long seconds, long *count)
{
    const struct watch_state *watch = deploy->watch;
    if (watch->tasks_are_hidden)
        return NULL;
    struct reply tasks = service_task_arns(deploy->run->aws, watch->service, "RUNNING");
    if (!tasks.error)
        tasks = tasks_describe(deploy->run->aws, watch->service.cluster, tasks.body);
    if (tasks.error)
        return without_tasks(deploy, tasks.error);

    json_each(task, tasks.body) {
        bool is_new = json_is(task, "startedBy", json_text(watch->green, "identifer"));
        if (is_new && run_now(deploy->run) - json_int(task, "startedAt") <= seconds)
            ++*count;
    }
    return NULL;
}
