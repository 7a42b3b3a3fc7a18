#include "bluegreen/deploy/watch.h"

#include "bluegreen/deploy/diagnosis.h"
#include "bluegreen/deploy/new_targets.h"
#include "bluegreen/deploy/new_tasks.h"
#include "bluegreen/deploy/old_group.h"
#include "bluegreen/deploy/pace.h"
#include "bluegreen/deployment_control.h"
#include "bluegreen/propagation.h"
#include "services/target_group.h"

enum {
    SECONDS_TO_END_A_WAIT = 60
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
    const cJSON *green = green_task_set(target);
    const cJSON *event = json_find(json_get(target, "lifecycleEvents"), "status", "InProgress");
    const char *stage = text_or(json_text(event, "lifecycleEventName"), json_text(deployment, "status"));
    if (!green)
        return text_format("deployment %s (%s)", id, stage);
    return text_format(
        "deployment %s (%s, %ld of %s running, %g%% of traffic)", id, stage, json_int(green, "runningCount"),
        text_count(json_int(green, "desiredCount"), "new task"), json_number(green, "trafficWeight"));
}

static const cJSON *new_task_set(const struct watch_state *watch, const cJSON *service)
{
    return json_find(json_get(service, "taskSets"), "externalId", watch->id);
}

/* The deployment may show its shift before its target or the service show its tasks. */
static struct progress await_new_group(struct deploy *deploy)
{
    struct progress progress = await_steady(deploy->run, "the new tasks' target group", NULL);
    if (!is_done(progress))
        return progress;
    return failed(
        error_new("Deployment %s moved traffic to a target group that cannot be found.", deploy->watch->id));
}

/* The service has the last word: a finished deployment may no longer describe its task sets. */
static struct progress note_shift(struct deploy *deploy)
{
    struct watch_state *watch = deploy->watch;
    struct reply service = service_describe(deploy->run->aws, watch->service);
    if (service.error)
        return failed(service.error);
    const cJSON *task_set = new_task_set(watch, service.body);
    const char *reference =
        text_or(task_set_target_group(task_set), json_text(watch->green, "targetGroup.name"));
    struct reply group = target_group_describe(deploy->run->aws, reference);
    if (group.error)
        return failed(group.error);
    if (!group.body)
        return await_new_group(deploy);
    watch->new_group = json_text(group.body, "TargetGroupArn");
    watch->desired_count = json_int(service.body, "desiredCount");
    watch->is_behind_nlb = !text_starts_with(json_text(group.body, "Protocol"), "HTTP");
    watch->traffic_moved_at = run_now(deploy->run);
    pace_expect(deploy->run, watch->traffic_moved_at);
    return done();
}

/* A canary or a linear configuration says when its last step will come, once the first has been taken. */
static const struct error *expect_last_step(struct deploy *deploy, const cJSON *target)
{
    struct watch_state *watch = deploy->watch;
    double percent = json_number(watch->green, "trafficWeight");
    if (watch->knows_last_step || percent <= 0 || percent >= 100)
        return NULL;
    struct reply config =
        deployment_config_describe(deploy->run->aws, json_text(deploy->deployment, "deploymentConfigName"));
    /* Without the configuration the wait only takes more polls. */
    if (config.error && !error_is_lasting(config.error))
        return config.error;
    const cJSON *event = json_find(json_get(target, "lifecycleEvents"), "lifecycleEventName", "AllowTraffic");
    long began = json_int(event, "startTime");
    if (began)
        pace_expect(deploy->run, began + 60 * deployment_config_shift_minutes(config.body));
    watch->knows_last_step = true;
    return NULL;
}

/* The wait's words leave the command out: they also explain a timeout, after which it is too late. */
static struct progress await_approval(struct deploy *deploy)
{
    const char *id = deploy->watch->id;
    const char *waiting_for = text_format("approval of deployment %s", id);
    if (deploy->spec->approves_itself) {
        const struct error *error = deployment_approve(deploy->run, deploy->deployment);
        if (error)
            return failed(error);
        pace_expect(deploy->run, run_now(deploy->run));
    } else if (!text_equal(waiting_for, pace_waiting_for(deploy->run))) {
        const char *request = text_format("Deployment %s waits for approval. To give it: %s", id,
                                          continue_deployment_command(id, "READY_WAIT"));
        run_note(deploy->run, "%s", request);
        run_notify(deploy->run, "waits for approval", request);
    }
    return pace_after_look(deploy->run, waiting_for);
}

static struct progress look_for_shift(struct deploy *deploy)
{
    struct progress progress = look_at_deployment(deploy);
    if (!is_done(progress))
        return progress;
    struct reply target = deployment_target(deploy->run->aws, deploy->deployment, deploy->watch->service);
    if (target.error)
        return failed(target.error);
    if (green_task_set(target.body))
        deploy->watch->green = green_task_set(target.body);
    if (deployment_has_moved_traffic(deploy->deployment, target.body))
        return note_shift(deploy);

    const struct error *error = check_stopped_tasks(deploy);
    if (!error)
        error = check_placement(deploy);
    if (!error)
        error = expect_last_step(deploy, target.body);
    if (error)
        return failed(error);
    if (deployment_awaits_approval(deploy->deployment))
        return await_approval(deploy);
    return pace_after_look(deploy->run, progress_line(deploy->deployment, target.body));
}

struct progress await_shift(void *subject)
{
    struct deploy *deploy = subject;
    if (pace_is_slowest(deploy->run))
        return look_for_shift(deploy);
    struct reply service = service_describe(deploy->run->aws, deploy->watch->service);
    if (service.error)
        return failed(service.error);
    pace_note_glance(deploy->run, new_task_set(deploy->watch, service.body));
    if (pace_is_look_due(deploy->run))
        return look_for_shift(deploy);
    return pace_after_glance(deploy->run);
}

struct progress await_health(void *subject)
{
    struct deploy *deploy = subject;
    struct watch_state *watch = deploy->watch;
    if (watch->desired_count == 0)
        return look_at_deployment(deploy);
    struct reply targets = target_group_targets(deploy->run->aws, watch->new_group);
    if (targets.error)
        return failed(targets.error);
    /* Targets stay healthy for a while after an alarm has sent the traffic back. */
    if (new_targets_are_healthy(watch, targets.body))
        return look_at_deployment(deploy);
    const struct error *error = check_new_targets(deploy, targets.body);
    bool has_just_shifted = deploy->deployment != NULL;
    if (!error && !has_just_shifted && !pace_is_look_due(deploy->run))
        return pace_after_glance(deploy->run);

    /* If the deployment has failed, that is the better explanation. */
    struct progress progress = look_at_deployment(deploy);
    if (!is_done(progress))
        return progress;
    if (!error)
        error = check_stopped_tasks(deploy);
    if (error)
        return failed(error);
    return pace_after_look(deploy->run,
                           text_format("the targets in %s to be healthy (%ld of %ld are)",
                                       target_group_name(watch->new_group),
                                       count_targets(targets.body, "healthy"), watch->desired_count));
}

/* When only borrowed instances wait for the old tasks, a healthy release is not rolled back for want of time.
 */
static bool must_end_wait_early(const struct deploy *deploy)
{
    if (deploy->spec->wait_for == WAIT_FOR_SUCCEEDED || deploy->watch->ended_wait_early)
        return false;
    return run_seconds_left(deploy->run) < SECONDS_TO_END_A_WAIT;
}

/* A stop sends the traffic back only while the old tasks run. */
static bool can_still_go_back(const struct deploy *deploy)
{
    const struct watch_state *watch = deploy->watch;
    long left = watch->traffic_moved_at + watch->termination_seconds - run_now(deploy->run);
    return !watch->ended_wait_early && left > SECONDS_TO_END_A_WAIT;
}

static struct progress check_release_holds(struct deploy *deploy)
{
    const struct error *error = check_stopped_tasks(deploy);
    if (error)
        return failed(error);
    return check_old_group_is_idle(deploy);
}

struct progress await_termination(void *subject)
{
    struct deploy *deploy = subject;
    struct watch_state *watch = deploy->watch;
    struct progress progress = look_at_deployment(deploy);
    if (!is_done(progress) || !deployment_is_active(deploy->deployment))
        return progress;

    if (can_still_go_back(deploy))
        progress = check_release_holds(deploy);
    if (!is_done(progress))
        return progress;
    if (must_end_wait_early(deploy)) {
        const struct error *error = deployment_end_termination_wait(deploy->run, deploy->deployment);
        if (error)
            return failed(error);
        run_warn(deploy->run, "The termination wait of %s was ended early, to give instances back in time.",
                 watch->id);
        watch->ended_wait_early = true;
        pace_expect(deploy->run, run_now(deploy->run));
    }
    if (!watch->ended_wait_early)
        pace_expect(deploy->run, watch->traffic_moved_at + watch->termination_seconds);
    return pace_after_look(
        deploy->run, text_format("deployment %s to end its termination wait (100%% of traffic)", watch->id));
}
