#include "bluegreen/deploy/context.h"

#include "bluegreen/capacity/borrow.h"
#include "bluegreen/deployment_control.h"
#include "bluegreen/logins.h"
#include "state.h"

static struct launch_state *launch_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("blocker", struct launch_state, blocker),
        SAVED("waitingFor", struct launch_state, waiting_for),
        SAVED("lookedAt", struct launch_state, looked_at),
        SAVED("lastSeen", struct launch_state, last_seen),
        SAVED("stillLiveAt", struct launch_state, still_live_at),
        SAVED("stoppedOne", struct launch_state, has_stopped_one),
        SAVED("checked", struct launch_state, is_checked),
        SAVED("mayHaveCreated", struct launch_state, may_have_created),
        {0},
    };
    return run_state(run, (struct saved_struct){"launch", sizeof(struct launch_state), fields});
}

struct watch_state *watch_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("id", struct watch_state, id),
        SAVED("cluster", struct watch_state, service.cluster),
        SAVED("service", struct watch_state, service.name),
        SAVED("listener", struct watch_state, listener),
        SAVED("pair", struct watch_state, pair),
        SAVED("graceSeconds", struct watch_state, grace_seconds),
        SAVED("terminationSeconds", struct watch_state, termination_seconds),
        SAVED("expectsRoom", struct watch_state, expects_room),
        SAVED("green", struct watch_state, green),
        SAVED("stoppedTasks", struct watch_state, stopped_tasks),
        SAVED("tasksHidden", struct watch_state, tasks_are_hidden),
        SAVED("unplacedAt", struct watch_state, unplaced_at),
        SAVED("knowsLastStep", struct watch_state, knows_last_step),
        SAVED("newGroup", struct watch_state, new_group),
        SAVED("behindNlb", struct watch_state, is_behind_nlb),
        SAVED("desiredCount", struct watch_state, desired_count),
        SAVED("trafficMovedAt", struct watch_state, traffic_moved_at),
        SAVED("endedWaitEarly", struct watch_state, ended_wait_early),
        SAVED("unpromotedAt", struct watch_state, unpromoted_at),
        {0},
    };
    return run_state(run, (struct saved_struct){"watch", sizeof(struct watch_state), fields});
}

struct deploy deploy_begin_step(struct run *run, const struct deploy_spec *spec)
{
    return (struct deploy){.run = run, .spec = spec, .launch = launch_state(run), .watch = watch_state(run)};
}

void deploy_watch(struct deploy *deploy, const char *id)
{
    const struct deploy_target *target = &deploy->target;
    deploy->watch->id = id;
    deploy->watch->service = target->pair.service_ref;
    deploy->watch->listener = group_production_listener(target->group);
    cJSON *pair = json_list();
    json_push_text(pair, target->pair.members[0].arn);
    json_push_text(pair, target->pair.members[1].arn);
    deploy->watch->pair = pair;
    deploy->watch->grace_seconds = json_int(target->pair.service, "healthCheckGracePeriodSeconds");
    deploy->watch->termination_seconds = 60 * group_termination_minutes(target->group);
}

struct progress deploy_take_up(struct deploy *deploy, const cJSON *deployment)
{
    const struct error *error = capacity_notice_loan(deploy->run, &deploy->spec->capacity);
    if (error)
        return failed(error);
    deploy_watch(deploy, deployment_id(deployment));
    return done();
}

const struct error *deploy_stop_earlier(struct deploy *deploy, const cJSON *group, const cJSON *deployment)
{
    if (!deploy->launch->has_stopped_one) {
        const struct error *error = logins_note(deploy->run, group);
        if (error)
            return error;
        deploy->launch->has_stopped_one = true;
    }
    return deployment_stop(deploy->run, deployment);
}

struct progress deploy_nothing(struct deploy *deploy)
{
    deploy->is_needless = true;
    return done();
}

const char *deploy_config_name(const struct deploy *deploy)
{
    return text_or(deploy->spec->config_name, json_text(deploy->target.group, "deploymentConfigName"));
}
