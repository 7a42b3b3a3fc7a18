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

void note_tasks_in_the_way(struct run *run, bool any_runs)
{
    struct repayment_state *state = repayment_state(run);
    if (any_runs)
        state->idle_since = 0;
    else if (!state->idle_since)
        state->idle_since = run_now(run);
}

/* A task that has just been told to stop may have left one list of tasks, and not yet be in the other. */
static bool may_hide_a_stopping_task(const struct repayment *repayment)
{
    return run_now(repayment->run) - repayment->state->idle_since < SECONDS_FOR_A_CHANGE_TO_SHOW;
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
    note_tasks_in_the_way(repayment->run, running > 0);
    bool looks_empty = running + tasks.stopping == 0;
    if (looks_empty && !may_hide_a_stopping_task(repayment))
        return done();

    const char *id = repayment->ledger->own.draining;
    if (may_wait_for_instance(repayment->run,
                              running > 0 ? SECONDS_FOR_AN_INSTANCE : SECONDS_FOR_TASKS_TO_STOP))
        return again("instance %s to drain", id);
    if (looks_empty)
        return keep_the_rest(repayment, text_format("there was no time to confirm that %s is empty", id));
    return keep_the_rest(repayment, text_format("%s did not drain in time", id));
}

/* It writes even if the instance was read as ACTIVE, which may be a picture from before the draining. */
static const struct error *reactivate(const struct ledger *ledger, const char *cluster, const cJSON *instance)
{
    const char *id = json_text(instance, "id");
    if (json_has(instances_others_return(ledger), id))
        return NULL;
    const struct error *error = instance_set_status(ledger->run->aws, cluster, instance, "ACTIVE");
    /* ECS may refuse for an instance that has left the cluster, which is no reason to keep the others. */
    if (error_has_kind(error, ERROR_FINAL))
        run_warn(ledger->run, "Instance %s may have been left DRAINING. %s", id, error->message);
    else if (error)
        return error;

    struct repayment_state *state = repayment_state(ledger->run);
    if (json_is(state->drained, "id", id))
        state->drained = NULL;
    return NULL;
}

const struct error *reactivate_chosen_instance(const struct repayment *repayment)
{
    const cJSON *drained = repayment->state->drained;
    if (drained && json_is(drained, "id", repayment->ledger->own.draining))
        return reactivate(repayment->ledger, json_text(drained, "cluster"), drained);
    const cJSON *listed = chosen_instance(repayment);
    if (listed)
        return reactivate(repayment->ledger, repayment->cluster.service_ref.cluster, listed);
    return NULL;
}

const struct error *reactivate_forgotten_instance(const struct ledger *ledger)
{
    const cJSON *drained = repayment_state(ledger->run)->drained;
    const char *id = json_text(drained, "id");
    if (!drained || text_equal(id, ledger->own.draining))
        return NULL;
    if (!json_find(scaling_group_members(ledger->group), "InstanceId", id))
        return NULL;
    return reactivate(ledger, json_text(drained, "cluster"), drained);
}
