#include "bluegreen/deploy/turn.h"

#include "bluegreen/deploy/checks.h"
#include "bluegreen/deploy/images.h"
#include "bluegreen/deploy/lineage.h"
#include "bluegreen/deployment_control.h"
#include "bluegreen/propagation.h"

enum {
    SECONDS_BETWEEN_FULL_LOOKS = 15
};

struct progress glance_at_blocker(struct deploy *deploy)
{
    struct launch_state *launch = deploy->launch;
    if (*launch->blocker && run_seconds_since(deploy->run, &launch->looked_at) < SECONDS_BETWEEN_FULL_LOOKS) {
        struct progress progress = await_deployment_end(deploy->run, launch->blocker);
        if (progress.error)
            return progress;
        if (is_waiting(progress))
            return again("%s", launch->waiting_for);
    }
    launch->blocker = "";
    launch->waiting_for = "";
    return done();
}

static struct progress wait_behind(struct deploy *deploy, const char *id, const char *waiting_for)
{
    deploy->launch->blocker = id;
    deploy->launch->waiting_for = waiting_for;
    deploy->launch->looked_at = run_now(deploy->run);
    return again("%s", waiting_for);
}

static struct progress await_foreign(struct deploy *deploy, struct blocking_deployment foreign)
{
    const cJSON *blocker = foreign.deployment;
    const char *id = deployment_id(blocker);
    if (deploy->spec->fails_if_group_is_busy && deployment_is_going_forward(blocker))
        return failed(error_new("Deployment %s, which this resource did not start, is active in group %s. "
                                "Try again when it has ended, or set OnActiveDeployment: Wait.",
                                id, deploy->spec->group.name));
    if (!foreign.is_in_termination_wait)
        return wait_behind(deploy, id, text_format("deployment %s to end", id));
    return wait_behind(
        deploy, id,
        text_format("deployment %s to end. Its traffic has moved; to give up its old tasks now: %s", id,
                    continue_deployment_command(id, "TERMINATION_WAIT")));
}

static struct progress supersede_own(struct deploy *deploy, struct blocking_deployment own, bool is_needed)
{
    const char *id = deployment_id(own.deployment);
    const char *waiting_for = text_format("this resource's earlier deployment %s to end", id);
    /* A spec that goes on with the live task definition would bring the old one back if it stopped this. */
    if (!*deploy->spec->appspec.release.task_definition && !own.is_in_termination_wait)
        return wait_behind(deploy, id, waiting_for);
    if (!own.is_in_termination_wait && deployment_is_going_forward(own.deployment))
        images_note_superseded(deploy->run);

    const struct error *error = NULL;
    /* An earlier deployment is not given up for one that could not work. */
    if (is_needed)
        error = check_before_superseding(deploy, own.is_in_termination_wait);
    if (error)
        return await_new_route(deploy->run, failed(error));
    if (own.is_in_termination_wait)
        error = deployment_end_termination_wait(deploy->run, own.deployment);
    else
        error = deploy_stop_earlier(deploy, deploy->target.group, own.deployment);
    if (error)
        return failed(error);
    return wait_behind(deploy, id, waiting_for);
}

/* A rollback that is continued after a failure is a new request for the same work. */
static bool does_the_same_work(const struct deploy_spec *spec, const cJSON *blocker)
{
    if (spec->when != DEPLOY_TO_REVERT || !deployment_is_active(blocker))
        return false;
    return markers_of_same_change(marker_of(blocker), spec->marker);
}

static bool may_be_superseded(const struct deploy_spec *spec, struct blocking_deployment blocking)
{
    if (is_marked_by(blocking.deployment, spec->marker.owner))
        return true;
    return blocking.is_in_termination_wait &&
           text_starts_with(marker_of(blocking.deployment).owner, spec->owner_prefix);
}

static const struct error *is_deployment_needed(struct deploy *deploy, bool *answer)
{
    if (deploy->spec->when == DEPLOY_IF_UNFINISHED)
        return release_is_unfinished(deploy, answer);
    *answer = deploy->spec->when != DEPLOY_IF_DIFFERENT ||
              spec_would_change(deploy->spec, deploy->target.pair.service);
    return NULL;
}

struct progress await_turn(void *subject)
{
    struct deploy *deploy = subject;
    const struct deploy_spec *spec = deploy->spec;
    const struct pair *pair = &deploy->target.pair;
    struct reply found = blocking_among(deploy->run, deploy->target.history);
    if (does_the_same_work(spec, found.body))
        return deploy_take_up(deploy, found.body);
    struct blocking_deployment blocking = blocking_examine(deploy->run, found, pair->service_ref);
    if (blocking.error)
        return failed(blocking.error);

    bool is_needed = false;
    const struct error *error = is_deployment_needed(deploy, &is_needed);
    if (error)
        return failed(error);
    /* A deployment that is under way may yet replace what is live, and so make the spec's release needed. */
    bool may_become_needed =
        spec->when == DEPLOY_IF_DIFFERENT && blocking.deployment && !blocking.is_in_termination_wait;
    if (!is_needed && !may_become_needed)
        return deploy_nothing(deploy);
    if (!blocking.deployment)
        return done();
    if (may_be_superseded(spec, blocking))
        return supersede_own(deploy, blocking, is_needed);
    return await_foreign(deploy, blocking);
}
