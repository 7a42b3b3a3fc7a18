#include "bluegreen/deployment_control.h"

#include "state.h"

/* The id of the deployment for which each was last asked. */
struct control_state {
    const char *stopped;
    const char *approved;
    const char *wait_ended;
};

static struct control_state *control_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("stopped", struct control_state, stopped),
        SAVED("approved", struct control_state, approved),
        SAVED("waitEnded", struct control_state, wait_ended),
        {0},
    };
    return run_state(run, (struct saved_struct){"control", sizeof(struct control_state), fields});
}

static bool says_deployment_moved_on(const struct error *error)
{
    return text_is_one_of(error->code,
                          TEXTS("DeploymentAlreadyCompletedException", "InvalidDeploymentStatusException",
                                "DeploymentIsNotInReadyStateException"));
}

static const struct error *ask_once(struct run *run, const char **asked_for, const char *operation,
                                    const cJSON *input)
{
    const char *id = json_text(input, "deploymentId");
    if (text_equal(*asked_for, id))
        return NULL;
    const struct error *error = codedeploy(run->aws, operation, input).error;
    if (error && says_deployment_moved_on(error))
        return NULL;
    if (error)
        return error;
    *asked_for = id;
    run_note(run, "Called %s for %s", operation, id);
    return NULL;
}

const struct error *deployment_stop(struct run *run, const cJSON *deployment)
{
    if (!deployment_is_going_forward(deployment))
        return NULL;
    cJSON *input = json_of("deploymentId", deployment_id(deployment));
    json_set_flag(input, "autoRollbackEnabled", true);
    return ask_once(run, &control_state(run)->stopped, "StopDeployment", input);
}

const struct error *deployment_approve(struct run *run, const cJSON *deployment)
{
    const cJSON *input =
        json_of("deploymentId", deployment_id(deployment), "deploymentWaitType", "READY_WAIT");
    return ask_once(run, &control_state(run)->approved, "ContinueDeployment", input);
}

const struct error *deployment_end_termination_wait(struct run *run, const cJSON *deployment)
{
    const cJSON *input =
        json_of("deploymentId", deployment_id(deployment), "deploymentWaitType", "TERMINATION_WAIT");
    return ask_once(run, &control_state(run)->wait_ended, "ContinueDeployment", input);
}

const struct error *deployment_free_group(struct run *run, struct blocking_deployment blocking)
{
    if (blocking.is_in_termination_wait)
        return deployment_end_termination_wait(run, blocking.deployment);
    return deployment_stop(run, blocking.deployment);
}
