#include "bluegreen/capacity/repayment_choice.h"

#include "bluegreen/capacity/repayment.h"
#include "bluegreen/capacity/repayment_drain.h"
#include "bluegreen/capacity/return_clashes.h"
#include "services/auto_scaling.h"

enum {
    SECONDS_TO_BE_FREED = 30
};

bool has_lost_its_choice(const void *subject)
{
    const struct repayment *repayment = subject;
    bool is_undrained = json_is(chosen_instance(repayment), "status", "ACTIVE");
    return choice_must_yield(repayment->ledger, is_undrained && repayment->state->moves_tasks);
}

static struct progress write_choice(const struct repayment *repayment, const char *instance_id)
{
    struct loan loan = repayment->ledger->own;
    if (!text_equal(loan.draining, instance_id)) {
        const struct error *error = reactivate_chosen_instance(repayment);
        if (error)
            return failed(error);
    }
    repayment->state->unlisted_since = 0;
    loan.draining = instance_id;
    return look_again_unless(ledger_write(repayment->ledger, loan));
}

struct progress withdraw_choice(void *subject)
{
    struct repayment *repayment = subject;
    return write_choice(repayment, "");
}

bool needs_a_choice(const void *subject)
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
        if (!may_wait_for_instance(repayment->run, SECONDS_FOR_AN_INSTANCE))
            return keep_the_rest(repayment, "they have not joined the cluster");
        return again("the new instances of %s to join the cluster, so that they can be drained", group);
    }
    if (!may_wait_for_instance(repayment->run, seconds_for_one_to_be_freed(repayment)))
        return keep_the_rest(repayment, "every instance runs tasks that have nowhere else to go");
    return again("an instance of %s to be free", group);
}

/* Lowering the desired capacity instead would let Auto Scaling pick any instance, tasks and all. */
struct progress choose_instance(void *subject)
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

    if (run_seconds_left(repayment->run) <= SECONDS_KEPT_FOR_CLOSING)
        return keep_the_rest(repayment, "none could be chosen");
    const cJSON *members = scaling_group_members(repayment->ledger->group);
    struct reply chosen = reply_of(NULL);
    if (has_members_to_spare(repayment, members) &&
        may_wait_for_instance(repayment->run, SECONDS_FOR_TASKS_TO_STOP))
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

bool may_yet_clash(const void *subject)
{
    const struct repayment *repayment = subject;
    if (!has_more_to_return(repayment) || !ledger_has_other_borrowers(repayment->ledger))
        return false;
    return !ledger_has_settled(repayment->ledger);
}

struct progress await_simultaneous_choices(void *subject)
{
    struct repayment *repayment = subject;
    return again("any other deployment that is giving back %s to say so", repayment->ledger->own.draining);
}
