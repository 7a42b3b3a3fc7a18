#include "bluegreen/deploy/watch.h"

#include "bluegreen/deploy/diagnosis.h"
#include "bluegreen/deploy/new_tasks.h"
#include "bluegreen/deployment_control.h"
#include "services/target_group.h"

enum {
    SHORTEST_HEALTH_GRACE = 60, /* for targets that nothing checked before an all-at-once shift */
    SECONDS_WITHOUT_TARGETS = 30,
    SECONDS_TO_STOP_IN_TIME = 45, /* before the termination wait ends */
    SECONDS_TO_END_A_WAIT = 60,
};

/* Reads the deployment, once in a step. Done while all is well with it. */
static struct progress look_at_deployment(struct deploy *deploy)
{
    if (deploy->deployment)
        return done();
    struct reply deployment = deployment_describe(deploy->run->aws, deploy->watch->id);
    if (deployment.error)
        return failed(deployment.error);
    if (!deployment.body)
        return again("deployment %s to be listed", deploy->watch->id);
    if (deployment_has_failed(deployment.body))
        return failed(deployment_failure(deployment.body));
    deploy->deployment = deployment.body;
    return done();
}

static const char *progress_line(const cJSON *deployment, const cJSON *target)
{
    const char *id = deployment_id(deployment);
    if (deployment_awaits_approval(deployment))
        return text_format("approval of deployment %s. To give it: aws deploy continue-deployment "
                           "--deployment-id %s --deployment-wait-type READY_WAIT",
                           id, id);
    const cJSON *green = green_task_set(target);
    const cJSON *event = json_find(json_get(target, "lifecycleEvents"), "status", "InProgress");
    const char *stage = text_or(json_text(event, "lifecycleEventName"), json_text(deployment, "status"));
    if (!green)
        return text_format("deployment %s (%s)", id, stage);
    return text_format(
        "deployment %s (%s, %ld of %s running, %g%% of traffic)", id, stage, json_int(green, "runningCount"),
        text_count(json_int(green, "desiredCount"), "new task"), json_number(green, "trafficWeight"));
}

/* The service has the last word: a finished deployment may no longer describe its task sets. */
static const struct error *find_new_group(struct deploy *deploy)
{
    struct watch_state *watch = deploy->watch;
    struct reply service = service_describe(deploy->run->aws, watch->service);
    if (service.error)
        return service.error;
    const cJSON *task_set = json_find(json_get(service.body, "taskSets"), "externalId", watch->id);
    const char *reference =
        text_or(task_set_target_group(task_set), json_text(watch->green, "targetGroup.name"));
    struct reply group = target_group_describe(deploy->run->aws, reference);
    if (group.error)
        return group.error;
    if (!group.body)
        return error_new("Deployment %s moved traffic to a target group that cannot be found.", watch->id);
    watch->new_group = json_text(group.body, "TargetGroupArn");
    watch->desired_count = json_int(service.body, "desiredCount");
    return NULL;
}

struct progress await_shift(void *subject)
{
    struct deploy *deploy = subject;
    struct progress progress = look_at_deployment(deploy);
    if (!is_done(progress))
        return progress;
    struct reply target = deployment_target(deploy->run->aws, deploy->deployment, deploy->watch->service);
    if (target.error)
        return failed(target.error);
    if (green_task_set(target.body))
        deploy->watch->green = green_task_set(target.body);
    if (deployment_has_moved_traffic(deploy->deployment, target.body))
        return done_unless(find_new_group(deploy));

    const struct error *error = check_stopped_tasks(deploy);
    if (!error)
        error = check_placement(deploy);
    if (error)
        return failed(error);
    if (deploy->spec->approves_itself && deployment_awaits_approval(deploy->deployment))
        error = deployment_approve(deploy->run, deploy->deployment);
    if (error)
        return failed(error);
    return again("%s", progress_line(deploy->deployment, target.body));
}

static long count_healthy(const cJSON *targets)
{
    long healthy = 0;
    json_each(target, targets)
        if (json_is(target, "TargetHealth.State", "healthy"))
            healthy++;
    return healthy;
}

/* Why traffic has to go back, so many seconds after it moved; or NULL. */
static const char *fault_of_targets(const struct watch_state *watch, const cJSON *targets, long waited)
{
    if (json_is_empty(targets) && waited > SECONDS_WITHOUT_TARGETS)
        return "which has no targets";
    if (waited <= SHORTEST_HEALTH_GRACE)
        return NULL;
    if (json_find(targets, "TargetHealth.State", "unhealthy") && waited > watch->grace_seconds)
        return "whose targets are not healthy";

    /* No grace period outlasts the old tasks: only while they run does a stop bring the traffic back at once.
     */
    long until_old_tasks_stop = watch->termination_seconds - waited;
    bool is_last_chance = until_old_tasks_stop > 0 && until_old_tasks_stop < SECONDS_TO_STOP_IN_TIME;
    if (is_last_chance && count_healthy(targets) == 0)
        return "which had no healthy target as the old tasks were about to end. A slow start needs a longer "
               "TerminationWaitTimeInMinutes";
    return NULL;
}

struct progress await_health(void *subject)
{
    struct deploy *deploy = subject;
    struct watch_state *watch = deploy->watch;
    struct progress progress = look_at_deployment(deploy);
    if (!is_done(progress) || watch->desired_count == 0)
        return progress;
    struct reply targets = target_group_targets(deploy->run->aws, watch->new_group);
    if (targets.error)
        return failed(targets.error);

    long healthy = count_healthy(targets.body);
    bool all_are_healthy = healthy > 0 && healthy == json_count(targets.body, "");
    if (all_are_healthy || healthy >= watch->desired_count)
        return done();

    const char *group = target_group_name(watch->new_group);
    const char *fault =
        fault_of_targets(watch, targets.body, run_seconds_since(deploy->run, &watch->traffic_moved_at));
    if (fault)
        return failed(
            error_new("Deployment %s moved traffic to target group %s, %s.", watch->id, group, fault));
    const struct error *error = check_stopped_tasks(deploy);
    if (error)
        return failed(error);
    return again("the targets in %s to be healthy (%ld of %ld are)", group, healthy, watch->desired_count);
}

/* When only borrowed instances wait for the old tasks, a healthy release is not rolled back for want of time.
 */
static bool must_end_wait_early(const struct deploy *deploy)
{
    if (deploy->spec->wait_for == WAIT_FOR_SUCCEEDED || deploy->watch->ended_wait_early)
        return false;
    return run_seconds_left(deploy->run) < SECONDS_TO_END_A_WAIT;
}

struct progress await_termination(void *subject)
{
    struct deploy *deploy = subject;
    struct progress progress = look_at_deployment(deploy);
    if (!is_done(progress) || !deployment_is_active(deploy->deployment))
        return progress;

    if (must_end_wait_early(deploy)) {
        const struct error *error = deployment_end_termination_wait(deploy->run, deploy->deployment);
        if (error)
            return failed(error);
        run_warn(deploy->run, "The termination wait of %s was ended early, to give instances back in time.",
                 deploy->watch->id);
        deploy->watch->ended_wait_early = true;
    }
    return again("deployment %s to end its termination wait (100%% of traffic)", deploy->watch->id);
}
