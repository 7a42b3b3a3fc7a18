#include "bluegreen/deploy/abandon.h"

#include "bluegreen/deploy/diagnosis.h"
#include "bluegreen/deployment_control.h"
#include "bluegreen/logins.h"
#include "bluegreen/propagation.h"
#include "state.h"

enum {
    SECONDS_FOR_THE_ROLLBACK_TO_COME = 60
};

enum decision {
    UNDECIDED,
    STOPPED,
    LEFT_RUNNING
};

struct abandon_state {
    bool is_diagnosed; /* the cause has been added to the run's failure */
    enum decision decision;
    long deferred_at;       /* when the stop was first left to the stack's rollback */
    const char *stopped_id; /* by stop_unless_traffic_moved */
};

static struct abandon_state *abandon_state(struct run *run)
{
    static const char *const decisions[] = {"undecided", "stopped", "left", NULL};
    static const struct saved_field fields[] = {
        SAVED("diagnosed", struct abandon_state, is_diagnosed),
        SAVED_ENUM("decision", struct abandon_state, decision, decisions),
        SAVED("deferredAt", struct abandon_state, deferred_at),
        SAVED("stoppedId", struct abandon_state, stopped_id),
        {0},
    };
    return run_state(run, (struct saved_struct){"abandon", sizeof(struct abandon_state), fields});
}

bool was_left_running(struct run *run)
{
    return abandon_state(run)->decision == LEFT_RUNNING;
}

/* A CreateDeployment whose reply was lost may be the very call that failed the run. */
static const struct error *find_unseen_deployment(struct deploy *deploy)
{
    if (*deploy->watch->id || !deploy->launch->may_have_created)
        return NULL;
    const struct error *error = deploy_target_read(deploy->run->aws, deploy->spec->group, &deploy->target);
    if (!error && deploy->target.group)
        error = deploy_target_read_history(deploy->run, &deploy->target, deploy->launch->last_seen);
    if (error)
        return error;
    const cJSON *own = deploy_target_find(&deploy->target, deploy->spec->marker);
    if (own)
        deploy_watch(deploy, deployment_id(own));
    return NULL;
}

static void add_cause_to_failure(struct deploy *deploy, const cJSON *deployment)
{
    struct run *run = deploy->run;
    struct abandon_state *state = abandon_state(run);
    if (run->failure->kind != ERROR_FINAL || state->is_diagnosed)
        return;
    const char *cause =
        deployment_diagnose(run->aws, deployment, deploy->watch->service, deploy->spec->appspec.hooks);
    if (*cause)
        run->failure = error_explain(run->failure, "%s", cause);
    state->is_diagnosed = true;
}

/*
 * Traffic that has moved goes back only for a fault of the release. A cancel, or trouble in reaching AWS, may
 * be that of a duplicate whose twin has succeeded; and if the release is to be reverted, another run does
 * that.
 */
static bool spares_moved_traffic(const struct deploy *deploy)
{
    if (deploy->run->failure->kind == ERROR_CANCELLED)
        return deploy->spec->wait_for != WAIT_FOR_SUCCEEDED;
    return deploy->run->failure->kind != ERROR_FINAL;
}

static bool is_far_from_shifting(const struct deploy *deploy, const cJSON *deployment)
{
    struct reply target = deployment_target(deploy->run->aws, deployment, deploy->watch->service);
    if (target.error)
        return false;
    const cJSON *green = green_task_set(target.body);
    if (!green)
        return true;
    return json_number(green, "trafficWeight") <= 0 &&
           json_int(green, "runningCount") < json_int(green, "desiredCount");
}

/*
 * Nobody reads the answer to a cancelled request, and a run that comes after the stop cannot know which
 * routes had a login. So while the delay can move no traffic, the stack's rollback gets time to stop the
 * deployment itself, and to report any loss.
 */
static bool leaves_stop_to_rollback(const struct deploy *deploy, const cJSON *deployment)
{
    struct run *run = deploy->run;
    if (run->failure->kind != ERROR_CANCELLED || !logins_are_noted(run))
        return false;
    if (!deployment_is_going_forward(deployment) || !is_far_from_shifting(deploy, deployment))
        return false;
    return run_may_wait(run, &abandon_state(run)->deferred_at, SECONDS_FOR_THE_ROLLBACK_TO_COME);
}

static struct progress stop_or_leave(struct deploy *deploy)
{
    struct reply deployment = named_deployment_describe(deploy->run, deploy->watch->id);
    if (!deployment.body)
        return done_unless(deployment.error);
    add_cause_to_failure(deploy, deployment.body);

    if (spares_moved_traffic(deploy)) {
        struct blocking_deployment blocking =
            blocking_examine(deploy->run, deployment, deploy->watch->service);
        if (blocking.error)
            return failed(blocking.error);
        if (blocking.is_in_termination_wait) {
            abandon_state(deploy->run)->decision = LEFT_RUNNING;
            return done();
        }
    }
    if (leaves_stop_to_rollback(deploy, deployment.body))
        return again("the stack's rollback to stop deployment %s", deploy->watch->id);
    const struct error *error = deployment_stop(deploy->run, deployment.body);
    if (!error)
        abandon_state(deploy->run)->decision = STOPPED;
    return done_unless(error);
}

struct progress abandon_deployment(void *subject)
{
    struct deploy *deploy = subject;
    const struct error *error = find_unseen_deployment(deploy);
    if (error || !*deploy->watch->id)
        return done_unless(error);
    struct progress progress = done();
    if (abandon_state(deploy->run)->decision == UNDECIDED)
        progress = stop_or_leave(deploy);
    if (!is_done(progress) || was_left_running(deploy->run))
        return progress;
    /* After a cancel nobody is waiting for this run's answer, but a lost login must still reach the log. */
    if (deploy->run->failure->kind == ERROR_CANCELLED && !logins_are_noted(deploy->run))
        return done();
    return await_deployment_end(deploy->run, deploy->watch->id);
}

struct progress report_lost_logins(void *subject)
{
    struct deploy *deploy = subject;
    struct run *run = deploy->run;
    if (!*deploy->watch->id || was_left_running(run))
        return done();
    struct progress progress = logins_verify(run);
    if (!error_is_lasting(progress.error))
        return progress;
    const char *caveat = "";
    if (run->failure->kind == ERROR_CANCELLED)
        caveat = " (The stack's rollback also removes any login that the cancelled update had added.)";
    /* It goes in front of the failure, and the rest of the undoing goes on. */
    run->failure = error_explain(run->failure, "%s%s", progress.error->message, caveat);
    return done();
}

struct progress stop_unless_traffic_moved(struct deploy *deploy)
{
    struct run *run = deploy->run;
    struct abandon_state *state = abandon_state(run);
    if (*state->stopped_id)
        return await_deployment_end(run, state->stopped_id);

    struct reply group = deployment_group_describe(run->aws, deploy->spec->group);
    if (!group.body)
        return done_unless(group.error);
    struct reply found = blocking_in_group(run, group.body);
    if (!is_marked_by(found.body, deploy->spec->marker.owner))
        return done_unless(found.error);
    struct blocking_deployment own = blocking_examine(run, found, group_service(group.body));
    if (own.error || own.is_in_termination_wait)
        return done_unless(own.error);

    const struct error *error = deploy_stop_earlier(deploy, group.body, own.deployment);
    if (error)
        return failed(error);
    state->stopped_id = deployment_id(own.deployment);
    return look_again();
}
