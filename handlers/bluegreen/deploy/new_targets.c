#include "bluegreen/deploy/new_targets.h"

#include "bluegreen/deploy/new_tasks.h"
#include "numbers.h"
#include "services/arn.h"

enum {
    SHORTEST_HEALTH_GRACE = 60, /* for targets that nothing checked before an all-at-once shift */
    SECONDS_WITHOUT_TARGETS = 30,
    SECONDS_TO_STOP_IN_TIME = 45, /* before the termination wait ends */
};

long count_targets(const cJSON *targets, const char *state)
{
    long count = 0;
    json_each(target, targets)
        if (json_is(target, "TargetHealth.State", state))
            count++;
    return count;
}

static bool are_all(const cJSON *targets, const char *state)
{
    return !json_is_empty(targets) && count_targets(targets, state) == json_count(targets, "");
}

bool new_targets_are_healthy(const struct watch_state *watch, const cJSON *targets)
{
    return are_all(targets, "healthy") || count_targets(targets, "healthy") >= watch->desired_count;
}

static const struct error *fault(const struct watch_state *watch, const char *complaint)
{
    return error_new("Deployment %s moved traffic to target group %s, %s.", watch->id,
                     target_group_name(watch->new_group), complaint);
}

/*
 * A service that scales out has tasks that started after the shift, and each has a grace period of its own.
 * With no healthy target at all, though, young tasks are only the replacements of those that failed.
 */
static const struct error *check_unhealthy(struct deploy *deploy, const cJSON *targets, long grace_seconds)
{
    long young = 0;
    if (count_targets(targets, "healthy") > 0) {
        const struct error *error = count_young_tasks(deploy, grace_seconds, &young);
        if (error)
            return error;
    }
    if (count_targets(targets, "unhealthy") <= young)
        return NULL;
    return fault(deploy->watch, "whose targets are not healthy");
}

/* No grace period outlasts the old tasks: only while they run does a stop bring the traffic back at once. */
static const struct error *check_last_chance(struct deploy *deploy, const cJSON *targets)
{
    const struct watch_state *watch = deploy->watch;
    if (count_targets(targets, "healthy") > 0)
        return NULL;
    /* A Network Load Balancer can take five minutes to begin its checks, which says nothing of the release.
     */
    if (watch->is_behind_nlb && are_all(targets, "initial")) {
        run_warn(deploy->run,
                 "The load balancer was still registering the targets of deployment %s as the old tasks were "
                 "about to end. A longer TerminationWaitTimeInMinutes would keep them until it has finished.",
                 watch->id);
        return NULL;
    }
    return fault(watch,
                 "which had no healthy target as the old tasks were about to end. A slow start needs a "
                 "longer TerminationWaitTimeInMinutes");
}

const struct error *check_new_targets(struct deploy *deploy, const cJSON *targets)
{
    struct watch_state *watch = deploy->watch;
    long waited = run_seconds_since(deploy->run, &watch->traffic_moved_at);
    if (json_is_empty(targets) && waited > SECONDS_WITHOUT_TARGETS)
        return fault(watch, "which has no targets");
    if (waited <= SHORTEST_HEALTH_GRACE)
        return NULL;

    long grace_seconds = larger_of(watch->grace_seconds, SHORTEST_HEALTH_GRACE);
    if (waited > grace_seconds && count_targets(targets, "unhealthy") > 0)
        return check_unhealthy(deploy, targets, grace_seconds);
    long until_old_tasks_stop = watch->termination_seconds - waited;
    if (until_old_tasks_stop > 0 && until_old_tasks_stop < SECONDS_TO_STOP_IN_TIME)
        return check_last_chance(deploy, targets);
    return NULL;
}
