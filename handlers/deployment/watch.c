#include "deployment/watch.h"

#include "capacity/capacity.h"
#include "deployment/diagnosis.h"
#include "deployment/state.h"
#include "domain/deployment_group.h"
#include "domain/preflight.h"
#include "domain/rollout.h"
#include "domain/target_group.h"

enum {
    SHORTEST_HEALTH_GRACE = 60, /* for targets that nothing checked before an all-at-once shift */
    SECONDS_WITHOUT_TARGETS = 30,
    SECONDS_TO_STOP_IN_TIME = 45, /* before the termination wait ends */
    SECONDS_TO_BE_PLACED = 40,
    SECONDS_TO_END_A_WAIT = 60,
};

void watch_begin(struct request *req, const struct site *site, const char *deployment_id)
{
    cJSON *watched = json_set(req->state, WATCHED, json_of("id", deployment_id));
    json_set(watched, "service", site->pair.service_reference);
    json_set(watched, "grace", json_get(site->pair.service, "healthCheckGracePeriodSeconds"));
    json_set_int(watched, "terminationWait", 60 * group_termination_minutes(site->group));
}

const char *watched_id(const struct request *req)
{
    return json_text(req->state, WATCHED ".id");
}

const cJSON *watched_service(const struct request *req)
{
    return json_get(req->state, WATCHED ".service");
}

bool watch_is_cutting_short(const struct request *req)
{
    return json_flag(req->state, WATCHED ".cutShort");
}

static const char *progress_line(const cJSON *rollout, const cJSON *target)
{
    const cJSON *green = rollout_green(target);
    const cJSON *event = json_find(json_get(target, "lifecycleEvents"), "status", "InProgress");
    const char *phase = text_or(json_text(event, "lifecycleEventName"), json_text(rollout, "status"));
    if (json_is(rollout, "status", "Ready"))
        return text_format("approval of deployment %s. To give it: aws deploy continue-deployment "
                           "--deployment-id %s --deployment-wait-type READY_WAIT",
                           rollout_id(rollout), rollout_id(rollout));
    if (!green)
        return text_format("deployment %s (%s)", rollout_id(rollout), phase);
    return text_format("deployment %s (%s, %ld of %s running, %g%% of traffic)", rollout_id(rollout), phase,
                       json_int(green, "runningCount"),
                       text_count(json_int(green, "desiredCount"), "new task"),
                       json_number(green, "trafficWeight"));
}

/* Describing costs a call, so it is done only when the list of stopped tasks has changed. */
static const struct error *check_stopped_tasks(struct request *req, cJSON *watched)
{
    long limit = json_int(req->properties, "MaxFailedTasks");
    if (limit == 0 || !json_get(watched, "green") || json_flag(watched, "tasksHidden"))
        return NULL;
    struct reply tasks = service_task_arns(req, watched_service(req), "STOPPED");
    const char *seen = text_digest(json_fingerprint(tasks.body), 16);
    if (!tasks.error && (json_count(tasks.body, "") < limit || json_is(watched, "stoppedTasks", seen)))
        return NULL;
    if (!tasks.error)
        tasks = tasks_describe(req, json_text(watched, "service.ClusterName"), tasks.body);
    json_set_flag(watched, "tasksHidden", error_has_kind(tasks.error, ERROR_DENIED));
    if (tasks.error)
        return preflight_excuse(req, tasks.error);

    json_set_text(watched, "stoppedTasks", seen);
    long failures = json_count(failed_tasks(tasks.body, json_text(watched, "green.identifer")), "");
    if (failures < limit)
        return NULL;
    return error_new("Deployment %s was given up after %s stopped (MaxFailedTasks is %ld).", watched_id(req),
                     text_count(failures, "new task"), limit);
}

/* On a cluster that nothing adds to, what the check could not see would hang until the timeout. */
static const struct error *check_placement(struct request *req, const cJSON *rollout, cJSON *watched)
{
    const cJSON *green = json_get(watched, "green");
    long placed = json_int(green, "runningCount") + json_int(green, "pendingCount");
    if (!capacity_was_promised(req) || placed >= json_int(green, "desiredCount")) {
        json_set(req->state, UNPLACED_AT, NULL);
        return NULL;
    }
    if (request_seconds_in(req, UNPLACED_AT) < SECONDS_TO_BE_PLACED)
        return NULL;
    json_set(req->state, UNPLACED_AT, NULL);
    if (!text_contains(deployment_placement_trouble(req, rollout, watched_service(req)), "unable to place"))
        return NULL;
    return error_new("Deployment %s was given up, since its tasks cannot be placed. Capacity.Check: Warn "
                     "would wait for room.",
                     watched_id(req));
}

static struct progress await_shift(struct request *req, const cJSON *rollout, cJSON *watched)
{
    struct reply target = rollout_target(req, rollout, watched_service(req));
    if (target.error)
        return failed(target.error);
    if (rollout_green(target.body))
        json_set(watched, "green", rollout_green(target.body));
    if (rollout_has_moved_traffic(rollout, target.body))
        return done();
    const struct error *error = check_stopped_tasks(req, watched);
    if (!error)
        error = check_placement(req, rollout, watched);
    /* What a rollback restores was approved when it first went live. */
    if (!error && req->is_rollback && json_is(rollout, "status", "Ready"))
        error = rollout_approve(req, rollout);
    return error ? failed(error) : again("%s", progress_line(rollout, target.body));
}

/* The service has the last word: a finished deployment may no longer describe its task sets. */
static const struct error *find_new_group(struct request *req, cJSON *watched)
{
    struct reply service = service_describe(req, watched_service(req));
    const cJSON *task_set = json_find(json_get(service.body, "taskSets"), "externalId", watched_id(req));
    const char *reference = text_or(json_text(task_set, "loadBalancers.0.targetGroupArn"),
                                    json_text(watched, "green.targetGroup.name"));
    struct reply group =
        service.error || !*reference ? reply_error(service.error) : target_group_describe(req, reference);
    if (!group.body)
        return group.error ? group.error
                           : error_new("Deployment %s moved traffic to a target group that cannot be found.",
                                       watched_id(req));
    json_set(watched, "newGroup", json_get(group.body, "TargetGroupArn"));
    json_set_int(watched, "desired", json_int(service.body, "desiredCount"));
    return NULL;
}

/* Why traffic has to go back, so many seconds after it moved; or NULL. */
static const char *fault_of_targets(const cJSON *watched, const cJSON *targets, long waited)
{
    if (json_is_empty(targets))
        return waited > SECONDS_WITHOUT_TARGETS ? "which has no targets" : NULL;
    if (waited <= SHORTEST_HEALTH_GRACE)
        return NULL;
    /* No grace outlasts the old tasks: only while they run does a stop bring the traffic back at once. */
    long wait = json_int(watched, "terminationWait");
    bool is_last_chance = waited > wait - SECONDS_TO_STOP_IN_TIME && waited < wait;
    bool none_serves = !json_find(targets, "TargetHealth.State", "healthy");
    bool fails_checks =
        json_find(targets, "TargetHealth.State", "unhealthy") && waited > json_int(watched, "grace");
    if (fails_checks)
        return "whose targets are not healthy";
    return none_serves && is_last_chance ? "which had no healthy target as the old tasks were about to end. "
                                           "A slow start needs a longer TerminationWaitTimeInMinutes"
                                         : NULL;
}

static struct progress await_health(struct request *req, cJSON *watched)
{
    if (json_int(watched, "desired") == 0)
        return done();
    struct reply targets = target_group_targets(req, json_text(watched, "newGroup"));
    if (targets.error)
        return failed(targets.error);

    long healthy = 0;
    json_each(target, targets.body)
        healthy += json_is(target, "TargetHealth.State", "healthy");
    if (healthy > 0 && (healthy >= json_int(watched, "desired") || healthy == json_count(targets.body, "")))
        return done();

    const char *group = target_group_name(json_text(watched, "newGroup"));
    const char *fault = fault_of_targets(watched, targets.body, request_seconds_in(req, TRAFFIC_MOVED_AT));
    if (fault)
        return failed(
            error_new("Deployment %s moved traffic to target group %s, %s.", watched_id(req), group, fault));
    const struct error *error = check_stopped_tasks(req, watched);
    return error ? failed(error)
                 : again("the targets in %s to be healthy (%ld of %ld are)", group, healthy,
                         json_int(watched, "desired"));
}

static struct progress await_healthy_shift(struct request *req, const cJSON *rollout, cJSON *watched)
{
    struct progress progress = done();
    if (!json_get(watched, "newGroup"))
        progress = await_shift(req, rollout, watched);
    if (is_done(progress) && !json_get(watched, "newGroup"))
        progress = done_unless(find_new_group(req, watched));
    if (is_done(progress) && !json_flag(watched, "healthy"))
        progress = await_health(req, watched);
    json_set_flag(watched, "healthy", is_done(progress));
    return progress;
}

/* When only surge waits for the old tasks, a healthy release is not rolled back for want of time. */
static struct progress await_termination(struct request *req, const cJSON *rollout, bool was_asked_for)
{
    if (!was_asked_for && run_seconds_left(req->run) < SECONDS_TO_END_A_WAIT &&
        !watch_is_cutting_short(req)) {
        const struct error *error = rollout_end_termination_wait(req, rollout);
        if (error)
            return failed(error);
        run_warn(req->run, "The termination wait of %s was ended early, to give instances back in time.",
                 watched_id(req));
        json_set_flag(json_edit(req->state, WATCHED), "cutShort", true);
    }
    return again("deployment %s to end its termination wait (100%% of traffic)", watched_id(req));
}

struct progress watch(struct request *req)
{
    bool wants_success = json_is(req->properties, "WaitFor", "Succeeded") && !req->is_rollback;
    /* Borrowed instances can go back only when the old tasks have. */
    bool until_the_end = wants_success || capacity_is_borrowed(req);
    if (json_is(req->properties, "WaitFor", "None") && !until_the_end && !req->is_rollback)
        return done();

    struct reply rollout = rollout_describe(req, watched_id(req));
    if (!rollout.body)
        return rollout.error ? failed(rollout.error) : again("deployment %s to be listed", watched_id(req));
    if (text_is_one_of(json_text(rollout.body, "status"), TEXTS("Failed", "Stopped")))
        return failed(deployment_failure(rollout.body));

    struct progress progress = await_healthy_shift(req, rollout.body, json_edit(req->state, WATCHED));
    if (is_done(progress) && until_the_end && rollout_is_active(rollout.body))
        return await_termination(req, rollout.body, wants_success);
    return progress;
}
