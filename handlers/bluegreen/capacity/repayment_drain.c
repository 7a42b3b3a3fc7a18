#include "bluegreen/capacity/repayment_drain.h"

#include "bluegreen/capacity/return_clashes.h"
#include "services/auto_scaling.h"
#include "services/container_instances.h"

static struct progress begin_draining(struct repayment *repayment, const cJSON *instance)
{
    struct repayment_state *state = repayment->state;
    const char *cluster = repayment->cluster.service_ref.cluster;
    const char *id = json_text(instance, "id");
    bool is_repeated = json_is(state->drained, "id", id);
    const struct error *error = instance_set_status(repayment->run->aws, cluster, instance, "DRAINING");
    if (error_is_lasting(error) || error_has_kind(error, ERROR_DENIED_FOR_NOW))
        return failed(error);
    state->drained = json_of("id", id, "arn", json_text(instance, "arn"), "cluster", cluster);
    state->idle = "";
    if (!error && is_repeated)
        return again("instance %s to drain", id);
    return look_again_unless(error);
}

/*
 * One look is not enough. It may miss a task that was placed just before the draining began, or one that has
 * left the list of running tasks and is not yet in that of stopped ones.
 */
static bool has_long_been_idle(struct repayment *repayment, long running)
{
    struct repayment_state *state = repayment->state;
    const char *id = repayment->ledger->own.draining;
    if (running > 0 || !text_equal(state->idle, id))
        state->idle_since = 0;
    state->idle = id;
    return running == 0 &&
           run_seconds_since(repayment->run, &state->idle_since) >= SECONDS_FOR_A_CHANGE_TO_SHOW;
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
    bool looks_empty = running + tasks.stopping == 0;
    if (has_long_been_idle(repayment, running) && looks_empty)
        return done();

    const char *id = repayment->ledger->own.draining;
    if (may_wait_for_instance(repayment->run,
                              running > 0 ? SECONDS_FOR_AN_INSTANCE : SECONDS_FOR_TASKS_TO_STOP))
        return again("instance %s to drain", id);
    if (looks_empty)
        return keep_the_rest(repayment, text_format("%s has yet to be confirmed empty", id));
    return keep_the_rest(repayment, text_format("%s did not drain in time", id));
}

static void warn_of_draining(struct run *run, const char *id, const struct error *error)
{
    run_warn(run, "Instance %s may have been left DRAINING. %s", id, error->message);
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
        warn_of_draining(ledger->run, id, error);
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

void reactivate_on_giving_up(const struct ledger *ledger)
{
    const cJSON *drained = repayment_state(ledger->run)->drained;
    if (!drained)
        return;
    const struct error *error = reactivate(ledger, json_text(drained, "cluster"), drained);
    if (error)
        warn_of_draining(ledger->run, json_text(drained, "id"), error);
}
