#include "bluegreen/capacity/repayment.h"

#include "bluegreen/capacity/return_choice.h"
#include "bluegreen/capacity/return_clashes.h"
#include "numbers.h"
#include "phases.h"
#include "services/auto_scaling.h"
#include "services/container_instances.h"
#include "state.h"

enum {
    SECONDS_FOR_AN_INSTANCE = 480, /* the default deregistration delay, and time for a replacement to start */
    SECONDS_FOR_TASKS_TO_STOP = 1200, /* once told to, they stop after any deregistration delay */
    SECONDS_TO_BE_FREED = 30,
};

struct repayment_state {
    long waiting_since;  /* for the present instance */
    const char *chosen;  /* the instance that this run has found fit to drain */
    const char *refused; /* an instance that Auto Scaling has once refused to terminate */
    const char *leaving; /* the instances that others were last seen returning */
    bool moves_tasks;    /* draining the chosen instance needs room on the others */
    long returned;       /* instances that an earlier release terminated, and left on the tag */
};

static struct repayment_state *repayment_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("waitingSince", struct repayment_state, waiting_since),
        SAVED("chosen", struct repayment_state, chosen),
        SAVED("refused", struct repayment_state, refused),
        SAVED("leaving", struct repayment_state, leaving),
        SAVED("movesTasks", struct repayment_state, moves_tasks),
        SAVED("returned", struct repayment_state, returned),
        {0},
    };
    return run_state(run, (struct saved_struct){"repayment", sizeof(struct repayment_state), fields});
}

/* What the phases share within one step. */
struct repayment {
    struct run *run;
    struct repayment_state *state;
    const struct ledger *ledger;
    struct cluster_view cluster;
    const char *why_the_rest_stay; /* set by a phase that gives up */
};

static bool may_wait(struct run *run, long limit)
{
    return run_seconds_since(run, &repayment_state(run)->waiting_since) < limit &&
           run_seconds_left(run) > SECONDS_KEPT_FOR_CLOSING;
}

bool repayment_may_wait(struct run *run)
{
    return may_wait(run, SECONDS_FOR_AN_INSTANCE);
}

static struct progress give_up(struct repayment *repayment, const char *why)
{
    repayment->why_the_rest_stay = why;
    return done();
}

static bool has_unrecorded_returns(const void *subject)
{
    const struct repayment *repayment = subject;
    return repayment->state->returned > 0;
}

/* Commit 1c5583f counted what it had returned in the hand-over, where other borrowers cannot see it. */
static struct progress record_returns(void *subject)
{
    struct repayment *repayment = subject;
    struct loan loan = repayment->ledger->own;
    long being_drained = *loan.draining ? 1 : 0;
    loan.owed = larger_of(repayment->ledger->owed_on_tag - repayment->state->returned, being_drained);
    const struct error *error = ledger_write(repayment->ledger, loan);
    if (!error)
        repayment->state->returned = 0;
    return look_again_unless(error);
}

static bool has_more_to_return(const void *subject)
{
    const struct repayment *repayment = subject;
    return instances_to_return(repayment->ledger) > 0 && !repayment->why_the_rest_stay;
}

static const cJSON *chosen_instance(const struct repayment *repayment)
{
    if (!*repayment->ledger->own.draining)
        return NULL;
    return json_find(repayment->cluster.instances, "id", repayment->ledger->own.draining);
}

static struct progress read_cluster(void *subject)
{
    struct repayment *repayment = subject;
    const char *name = repayment->cluster.service_ref.cluster;
    if (!*name)
        return give_up(repayment, "the deployment group is gone");
    struct reply instances = container_instances_list(repayment->run->aws, name, "");
    repayment->cluster.instances = instances.body;
    repayment->cluster.leaving = instances_others_return(repayment->ledger);
    return done_unless(instances.error);
}

static bool has_lost_its_choice(const void *subject)
{
    const struct repayment *repayment = subject;
    bool is_undrained = json_is(chosen_instance(repayment), "status", "ACTIVE");
    return choice_must_yield(repayment->ledger, is_undrained && repayment->state->moves_tasks);
}

static struct progress write_choice(const struct repayment *repayment, const char *instance_id)
{
    struct loan loan = repayment->ledger->own;
    loan.draining = instance_id;
    return look_again_unless(ledger_write(repayment->ledger, loan));
}

static struct progress withdraw_choice(void *subject)
{
    struct repayment *repayment = subject;
    return write_choice(repayment, "");
}

static bool needs_a_choice(const void *subject)
{
    const struct repayment *repayment = subject;
    if (!has_more_to_return(repayment))
        return false;
    const cJSON *chosen = chosen_instance(repayment);
    if (!chosen)
        return true;
    /* An instance that an earlier run chose, and never drained, may have other tasks by now. */
    return json_is(chosen, "status", "ACTIVE") &&
           !text_equal(repayment->state->chosen, repayment->ledger->own.draining);
}

static bool have_all_joined(const cJSON *members, const cJSON *instances)
{
    const struct json_index *joined = json_index(instances, "id");
    json_each(member, members)
        if (!json_lookup(joined, json_text(member, "InstanceId")))
            return false;
    return true;
}

/* This service's new tasks may be on the instances that another borrower's old tasks are yet to leave. */
static long seconds_for_one_to_be_freed(const struct repayment *repayment)
{
    const cJSON *task_sets = service_task_sets(repayment->cluster.service);
    if (json_find(task_sets, "status", "DRAINING") || ledger_has_other_borrowers(repayment->ledger))
        return SECONDS_FOR_TASKS_TO_STOP;
    if (repayment->cluster.has_deploying_neighbour)
        return SECONDS_FOR_TASKS_TO_STOP;
    if (json_count(task_sets, "") > 1)
        return SECONDS_FOR_AN_INSTANCE;
    return SECONDS_TO_BE_FREED;
}

static bool has_members_to_spare(const struct repayment *repayment, const cJSON *members)
{
    return json_count(members, "") >
           ledger_desired_capacity(repayment->ledger) - instances_to_return(repayment->ledger);
}

static struct progress await_a_candidate(struct repayment *repayment, const cJSON *members)
{
    const char *group = repayment->ledger->group_name;
    if (!has_members_to_spare(repayment, members) ||
        !have_all_joined(members, repayment->cluster.instances)) {
        if (!may_wait(repayment->run, SECONDS_FOR_AN_INSTANCE))
            return give_up(repayment, "they have not joined the cluster");
        return again("the new instances of %s to join the cluster, so that they can be drained", group);
    }
    if (!may_wait(repayment->run, seconds_for_one_to_be_freed(repayment)))
        return give_up(repayment, "every instance runs tasks that have nowhere else to go");
    return again("an instance of %s to be free", group);
}

/* Lowering the desired capacity instead would let Auto Scaling pick any instance, tasks and all. */
static struct progress choose_instance(void *subject)
{
    struct repayment *repayment = subject;
    struct aws *aws = repayment->run->aws;
    struct reply service = service_describe(aws, repayment->cluster.service_ref);
    if (service.error)
        return failed(service.error);
    repayment->cluster.service = service.body;
    /* Tasks are moved off one instance at a time, so the wait begins anew whenever that queue moves. */
    const char *leaving = json_join(repayment->cluster.leaving, " ");
    if (!text_equal(leaving, repayment->state->leaving))
        repayment->state->waiting_since = 0;
    repayment->state->leaving = leaving;

    const cJSON *members = scaling_group_members(repayment->ledger->group);
    struct reply chosen = reply_of(NULL);
    if (has_members_to_spare(repayment, members) && may_wait(repayment->run, SECONDS_FOR_TASKS_TO_STOP))
        chosen = choose_instance_to_return(aws, &repayment->cluster, members);
    if (chosen.error)
        return failed(chosen.error);
    if (!chosen.body)
        return await_a_candidate(repayment, members);

    repayment->state->chosen = json_text(chosen.body, "id");
    repayment->state->moves_tasks = json_flag(chosen.body, "movesTasks");
    repayment->state->waiting_since = 0;
    return write_choice(repayment, repayment->state->chosen);
}

static bool may_yet_clash(const void *subject)
{
    const struct repayment *repayment = subject;
    if (!has_more_to_return(repayment) || !ledger_has_other_borrowers(repayment->ledger))
        return false;
    return !ledger_has_settled(repayment->ledger);
}

static struct progress await_simultaneous_choices(void *subject)
{
    struct repayment *repayment = subject;
    return again("any other deployment that is giving back %s to say so", repayment->ledger->own.draining);
}

static const struct error *set_status(const struct repayment *repayment, const cJSON *instance,
                                      const char *status)
{
    return instance_set_status(repayment->run->aws, repayment->cluster.service_ref.cluster, instance, status);
}

static struct progress drain_instance(void *subject)
{
    struct repayment *repayment = subject;
    const cJSON *instance = chosen_instance(repayment);
    if (json_is(instance, "status", "ACTIVE"))
        return look_again_unless(set_status(repayment, instance, "DRAINING"));

    struct occupancy tasks;
    const struct error *error = occupancy_read(repayment->run->aws, &repayment->cluster, instance, &tasks);
    if (error)
        return failed(error);
    long running = occupancy_running(&tasks);
    if (running + tasks.stopping == 0)
        return done();
    if (!may_wait(repayment->run, running > 0 ? SECONDS_FOR_AN_INSTANCE : SECONDS_FOR_TASKS_TO_STOP))
        return give_up(repayment, text_format("%s did not drain in time", repayment->ledger->own.draining));
    return again("instance %s to drain", repayment->ledger->own.draining);
}

static struct progress terminate_instance(void *subject)
{
    struct repayment *repayment = subject;
    const char *id = repayment->ledger->own.draining;
    if (capacity_is_about_to_be_raised(repayment->ledger))
        return again("another deployment to raise the capacity of %s", repayment->ledger->group_name);
    struct progress progress = ledger_confirm(repayment->ledger);
    if (!is_done(progress))
        return progress;

    const struct error *error = scaling_group_terminate(repayment->run->aws, id);
    if (!error) {
        run_note(repayment->run, "Gave instance %s back to %s", id, repayment->ledger->group_name);
        ledger_note_terminated(repayment->ledger, id);
        repayment->state->waiting_since = 0;
        return look_again();
    }
    if (error_has_code(error, "ScalingActivityInProgress") && repayment_may_wait(repayment->run))
        return again("%s to finish a scaling activity", repayment->ledger->group_name);
    if (!error_is_lasting(error))
        return failed(error);
    /* A duplicate of this run may have terminated it, which one more look shows. */
    if (error->kind == ERROR_FINAL && !text_equal(repayment->state->refused, id)) {
        repayment->state->refused = id;
        return again("instance %s to be terminated", id);
    }
    return give_up(repayment, error->message);
}

static struct progress close_loan(void *subject)
{
    struct repayment *repayment = subject;
    /* An instance that stays must take tasks again. */
    const cJSON *kept = chosen_instance(repayment);
    if (json_is(kept, "status", "DRAINING")) {
        const struct error *error = set_status(repayment, kept, "ACTIVE");
        if (error)
            return failed(error);
    }
    if (instances_to_return(repayment->ledger) > 0)
        run_warn(repayment->run, "%s of %s could not be given back: %s. Its desired capacity was %ld before.",
                 text_count(instances_to_return(repayment->ledger), "borrowed instance"),
                 repayment->ledger->group_name, repayment->why_the_rest_stay, repayment->ledger->own.base);
    return done_unless(ledger_close(repayment->ledger));
}

/* Each instance that is terminated starts this over, until none is owed or a phase gives up. */
/* clang-format off */
static const struct phase repayment_phases[] = {
    {"record-returns",     record_returns,             has_unrecorded_returns, .starts_over = true},
    {"read-cluster",       read_cluster,               NULL,                   .starts_over = true},
    {"withdraw-choice",    withdraw_choice,            has_lost_its_choice,    .starts_over = true},
    {"choose-instance",    choose_instance,            needs_a_choice,         .starts_over = true},
    {"settle-choice",      await_simultaneous_choices, may_yet_clash,          .starts_over = true},
    {"drain-instance",     drain_instance,             has_more_to_return,     .starts_over = true},
    {"terminate-instance", terminate_instance,         has_more_to_return,     .starts_over = true},
    {"close-loan",         close_loan,                 NULL,                   .starts_over = true},
    {0},
};
/* clang-format on */
static const struct phase_table repayment_table = {"repaying", repayment_phases};

struct progress loan_repay(const struct ledger *ledger, struct service_ref service)
{
    struct repayment repayment = {.run = ledger->run,
                                  .state = repayment_state(ledger->run),
                                  .ledger = ledger,
                                  .cluster.service_ref = service};
    return phases_run(ledger->run, &repayment_table, &repayment);
}
