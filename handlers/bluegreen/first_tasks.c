#include "bluegreen/first_tasks.h"

#include "bluegreen/capacity/cluster.h"
#include "bluegreen/deploy/diagnosis.h"
#include "bluegreen/findings.h"
#include "bluegreen/release.h"
#include "services/arn.h"
#include "services/target_group.h"
#include "state.h"

enum {
    SECONDS_TO_BE_PLACED = 300, /* the cluster's instances may be as new as the service */
    SECONDS_FOR_MANAGED_SCALING = 900,
};

struct first_tasks_state {
    long unplaced_at; /* since when ECS has had tasks to place */
};

static struct first_tasks_state *first_tasks_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("unplacedAt", struct first_tasks_state, unplaced_at),
        {0},
    };
    return run_state(run, (struct saved_struct){"first-tasks", sizeof(struct first_tasks_state), fields});
}

static struct reply stopped_tasks(struct aws *aws, struct service_ref service, long at_least)
{
    struct reply arns = service_task_arns(aws, service, "STOPPED");
    if (json_count(arns.body, "") < at_least)
        return reply_error(arns.error);
    return tasks_describe(aws, service.cluster, arns.body);
}

/* An earlier service of the same name may have left stopped tasks too, but not in this task set. */
static const struct error *check_stopped_tasks(struct run *run, struct service_ref ref, const cJSON *service,
                                               long limit)
{
    if (limit == 0)
        return NULL;
    struct reply tasks = stopped_tasks(run->aws, ref, limit);
    if (tasks.error)
        return downgrade_denial_to_warning(run, tasks.error);
    const cJSON *failures = failed_tasks(tasks.body, json_text(service_primary(service), "id"));
    if (json_count(failures, "") < limit)
        return NULL;
    return error_new("%s Service %s was given up after %s stopped.",
                     failed_task_summary(most_telling_task(failures)), service_title(ref),
                     text_count(json_count(failures, ""), "task"));
}

static const char *placement_event(const cJSON *service)
{
    json_each(event, json_get(service, "events"))
        if (text_contains(json_text(event, "message"), "unable to"))
            return json_text(event, "message");
    return "";
}

static const struct error *check_placement(struct run *run, struct service_ref ref, const cJSON *service)
{
    struct first_tasks_state *state = first_tasks_state(run);
    if (json_int(service, "runningCount") + json_int(service, "pendingCount") >=
        json_int(service, "desiredCount")) {
        state->unplaced_at = 0;
        return NULL;
    }
    long waited = run_seconds_since(run, &state->unplaced_at);
    if (waited < SECONDS_TO_BE_PLACED || !*placement_event(service))
        return NULL;
    bool is_fixed = false;
    const struct error *error =
        cluster_is_fixed(run->aws, service, release_in_service(service).strategy, &is_fixed);
    if (error)
        return downgrade_denial_to_warning(run, error);
    if (!is_fixed && waited < SECONDS_FOR_MANAGED_SCALING)
        return NULL;
    return error_new("Service %s was given up, since its tasks cannot be placed: %s", service_title(ref),
                     placement_event(service));
}

static struct progress await_healthy_targets(struct run *run, const cJSON *service)
{
    const char *group = service_target_group(service);
    struct reply targets = target_group_targets(run->aws, group);
    if (targets.error)
        return failed(targets.error);
    long healthy = 0;
    json_each(target, targets.body)
        if (json_is(target, "TargetHealth.State", "healthy"))
            healthy++;
    if (healthy >= json_int(service, "desiredCount"))
        return done();

    const cJSON *unhealthy = json_find(targets.body, "TargetHealth.State", "unhealthy");
    if (unhealthy)
        return again("the targets in %s to be healthy: %s", target_group_name(group),
                     target_health_summary(unhealthy));
    return again("the targets in %s to be healthy (%ld of %ld are)", target_group_name(group), healthy,
                 json_int(service, "desiredCount"));
}

struct progress await_first_tasks(struct run *run, struct service_ref ref, long max_failed_tasks)
{
    struct reply described = service_describe(run->aws, ref);
    if (described.error)
        return failed(described.error);
    const cJSON *service = described.body;
    if (!service)
        return again("service %s to be active", service_title(ref));

    long desired = json_int(service, "desiredCount");
    long running = json_int(service, "runningCount");
    if (desired == 0)
        return done();
    struct progress progress =
        again("the first tasks of %s (%ld of %ld running)", service_title(ref), running, desired);
    if (running >= desired)
        progress = await_healthy_targets(run, service);
    if (!is_waiting(progress))
        return progress;

    const struct error *error = check_stopped_tasks(run, ref, service, max_failed_tasks);
    if (!error)
        error = check_placement(run, ref, service);
    if (error)
        return failed(error);
    return progress;
}
