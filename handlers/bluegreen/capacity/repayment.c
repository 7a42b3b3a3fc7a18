#include "bluegreen/capacity/repayment.h"

#include "bluegreen/capacity/return_choice.h"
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
    long returned;       /* how many of this loan's instances have been terminated */
};

static struct repayment_state *repayment_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("waitingSince", struct repayment_state, waiting_since),
        SAVED("chosen", struct repayment_state, chosen),
        SAVED("refused", struct repayment_state, refused),
        SAVED("returned", struct repayment_state, returned),
        {0},
    };
    return run_state(run, (struct saved_struct){"repayment", sizeof(struct repayment_state), fields});
}

/* What the phases share within one step. */
struct repayment {
    struct run *run;
    struct repayment_state *state;
    struct loan loan;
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

static long instances_owed(const struct repayment *repayment)
{
    return loan_desired_capacity(&repayment->loan) - repayment->loan.base;
}

static bool has_more_to_return(const void *subject)
{
    const struct repayment *repayment = subject;
    return instances_owed(repayment) > 0 && !repayment->why_the_rest_stay;
}

/* The instance that the loan names as being drained, while it is still the group's. */
static const cJSON *chosen_instance(const struct repayment *repayment)
{
    const struct loan *loan = &repayment->loan;
    if (!json_find(scaling_group_members(loan->group), "InstanceId", loan->draining))
        return NULL;
    return json_find(repayment->cluster.instances, "id", loan->draining);
}

static struct progress read_cluster(void *subject)
{
    struct repayment *repayment = subject;
    const char *name = repayment->cluster.service_ref.cluster;
    if (!*name)
        return give_up(repayment, "the deployment group is gone");
    struct reply instances = container_instances_list(repayment->run->aws, name, "");
    repayment->cluster.instances = instances.body;
    return done_unless(instances.error);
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
           !text_equal(repayment->state->chosen, repayment->loan.draining);
}

static bool have_all_joined(const cJSON *members, const cJSON *instances)
{
    const struct json_index *joined = json_index(instances, "id");
    json_each(member, members)
        if (!json_lookup(joined, json_text(member, "InstanceId")))
            return false;
    return true;
}

static long seconds_for_one_to_be_freed(const cJSON *service)
{
    const cJSON *task_sets = service_task_sets(service);
    if (json_find(task_sets, "status", "DRAINING"))
        return SECONDS_FOR_TASKS_TO_STOP;
    if (json_count(task_sets, "") > 1)
        return SECONDS_FOR_AN_INSTANCE;
    return SECONDS_TO_BE_FREED;
}

static struct progress await_a_candidate(struct repayment *repayment, const cJSON *members)
{
    const char *group = repayment->loan.group_name;
    if (json_count(members, "") <= repayment->loan.base ||
        !have_all_joined(members, repayment->cluster.instances)) {
        if (!may_wait(repayment->run, SECONDS_FOR_AN_INSTANCE))
            return give_up(repayment, "they have not joined the cluster");
        return again("the new instances of %s to join the cluster, so that they can be drained", group);
    }
    if (!may_wait(repayment->run, seconds_for_one_to_be_freed(repayment->cluster.service)))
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

    const cJSON *members = scaling_group_members(repayment->loan.group);
    struct reply chosen = reply_of(NULL);
    if (json_count(members, "") > repayment->loan.base && may_wait(repayment->run, SECONDS_FOR_TASKS_TO_STOP))
        chosen = choose_instance_to_return(aws, &repayment->cluster, members);
    if (chosen.error)
        return failed(chosen.error);
    if (!chosen.body)
        return await_a_candidate(repayment, members);

    repayment->loan.draining = json_text(chosen.body, "id");
    repayment->state->chosen = repayment->loan.draining;
    repayment->state->waiting_since = 0;
    return look_again_unless(loan_write(aws, &repayment->loan));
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
    long running = tasks.own + tasks.others;
    if (running + tasks.stopping == 0)
        return done();
    if (!may_wait(repayment->run, running > 0 ? SECONDS_FOR_AN_INSTANCE : SECONDS_FOR_TASKS_TO_STOP))
        return give_up(repayment, text_format("%s did not drain in time", repayment->loan.draining));
    return again("instance %s to drain", repayment->loan.draining);
}

static struct progress terminate_instance(void *subject)
{
    struct repayment *repayment = subject;
    const char *id = repayment->loan.draining;
    const struct error *error = scaling_group_terminate(repayment->run->aws, id);
    if (!error) {
        run_note(repayment->run, "Gave instance %s back to %s", id, repayment->loan.group_name);
        repayment->state->returned++;
        repayment->state->waiting_since = 0;
        return look_again();
    }
    if (error_has_code(error, "ScalingActivityInProgress") && repayment_may_wait(repayment->run))
        return again("%s to finish a scaling activity", repayment->loan.group_name);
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
    const struct loan *loan = &repayment->loan;
    /* An instance that stays must take tasks again. */
    const cJSON *kept = chosen_instance(repayment);
    if (json_is(kept, "status", "DRAINING")) {
        const struct error *error = set_status(repayment, kept, "ACTIVE");
        if (error)
            return failed(error);
    }
    if (instances_owed(repayment) > 0)
        run_warn(repayment->run, "%s of %s could not be given back: %s. Its desired capacity was %ld before.",
                 text_count(instances_owed(repayment), "borrowed instance"), loan->group_name,
                 repayment->why_the_rest_stay, loan->base);

    const struct error *error = loan_close(repayment->run->aws, loan);
    if (error)
        return failed(error);
    /* The same run may go on to take a new loan. */
    repayment->state->returned = 0;
    return done();
}

/* Each instance that is terminated starts this over, until none is owed or a phase gives up. */
/* clang-format off */
static const struct phase repayment_phases[] = {
    {"read-cluster",       read_cluster,       NULL,               .starts_over = true},
    {"choose-instance",    choose_instance,    needs_a_choice,     .starts_over = true},
    {"drain-instance",     drain_instance,     has_more_to_return, .starts_over = true},
    {"terminate-instance", terminate_instance, has_more_to_return, .starts_over = true},
    {"close-loan",         close_loan,         NULL,               .starts_over = true},
    {0},
};
/* clang-format on */
static const struct phase_table repayment_table = {"repaying", repayment_phases};

struct progress loan_repay(struct run *run, const struct loan *loan, struct service_ref service)
{
    struct repayment repayment = {
        .run = run, .state = repayment_state(run), .loan = *loan, .cluster.service_ref = service};
    /* Never more than was borrowed goes back, whoever else has scaled the group since. */
    long outstanding = loan->added - repayment.state->returned;
    repayment.loan.base = larger_of(loan->base, loan_desired_capacity(loan) - outstanding);
    return phases_run(run, &repayment_table, &repayment);
}
