#include "bluegreen/capacity/repayment_drain.h"

#include "bluegreen/capacity/return_clashes.h"
#include "services/auto_scaling.h"
#include "services/container_instances.h"

static struct progress begin_draining(struct repayment *repayment, const cJSON *instance)
{
    const char *cluster = repayment->cluster.service_ref.cluster;
    repayment->state->drained =
        json_of("id", json_text(instance, "id"), "arn", json_text(instance, "arn"), "cluster", cluster);
    return look_again_unless(instance_set_status(repayment->run->aws, cluster, instance, "DRAINING"));
}

/* A task that has just been told to stop may have left one list of tasks, and not yet be in the other. */
static bool may_hide_a_stopping_task(const struct repayment *repayment)
{
    return run_seconds_since(repayment->run, &repayment->state->idle_since) < SECONDS_FOR_A_CHANGE_TO_SHOW;
}

struct progress drain_instance(void *subject)
{
    struct repayment *repayment = subject;
    const cJSON *instance = chosen_instance(repayment);
    if (json_is(instance, "status", "ACTIVE"))
        return begin_draining(repayment, instance);

    struct occupancy tasks;
    const struct error *error = occupancy_read(repayment->run->aws, &repayment->cluster, instance, &tasks);
    if (error)
        return failed(error);
    long running = occupancy_running(&tasks);
    if (running > 0)
        repayment->state->idle_since = 0;
    else if (!may_hide_a_stopping_task(repayment) && tasks.stopping == 0)
        return done();

    const char *id = repayment->ledger->own.draining;
    if (!may_wait_for_instance(repayment->run,
                               running > 0 ? SECONDS_FOR_AN_INSTANCE : SECONDS_FOR_TASKS_TO_STOP))
        return keep_the_rest(repayment, text_format("%s did not drain in time", id));
    return again("instance %s to drain", id);
}

static bool another_loan_returns(const struct ledger *ledger, const char *instance_id)
{
    return json_has(instances_others_return(ledger), instance_id);
}

/* It writes even if the instance was read as ACTIVE, which may be a picture from before the draining. */
const struct error *reactivate_chosen_instance(const struct repayment *repayment)
{
    const cJSON *instance = chosen_instance(repayment);
    if (!instance || another_loan_returns(repayment->ledger, json_text(instance, "id")))
        return NULL;
    const struct error *error =
        instance_set_status(repayment->run->aws, repayment->cluster.service_ref.cluster, instance, "ACTIVE");
    if (!error && json_is(repayment->state->drained, "id", json_text(instance, "id")))
        repayment->state->drained = NULL;
    return error;
}

const struct error *reactivate_forgotten_instance(const struct ledger *ledger)
{
    struct repayment_state *state = repayment_state(ledger->run);
    const char *id = json_text(state->drained, "id");
    if (!state->drained || text_equal(id, ledger->own.draining) || another_loan_returns(ledger, id))
        return NULL;
    if (!json_find(scaling_group_members(ledger->group), "InstanceId", id))
        return NULL;
    const struct error *error =
        instance_set_status(ledger->run->aws, json_text(state->drained, "cluster"), state->drained, "ACTIVE");
    if (!error)
        state->drained = NULL;
    return error;
}
