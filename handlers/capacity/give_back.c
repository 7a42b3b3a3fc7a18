/* Returning borrowed instances, one at a time: choose, drain, and terminate once only daemons are left. */
#include "capacity/capacity.h"
#include "capacity/cluster.h"
#include "capacity/return_choice.h"
#include "domain/deployment_group.h"

#define RETURNING_SINCE "returningSince" /* when the wait for the present instance began */
#define RETURN_WAIT "returnWait"         /* what that wait is for, between two looks */
#define RETURN_LOOKED_AT "returnLookedAt"
#define CHOSEN "chosen" /* the instance that this request has found fit to drain */
#define REFUSED_TO_TERMINATE "refusedToTerminate"
#define RETURNED "returned" /* how many it has terminated */
#define GIVEN_BACK "givenBack"

enum {
    SECONDS_FOR_AN_INSTANCE = 480, /* the default deregistration delay, and time for a replacement to start */
    SECONDS_FOR_TASKS_TO_STOP = 1200, /* once told to, they stop after any deregistration delay */
    SECONDS_TO_BE_FREED = 30,
    SECONDS_BETWEEN_LOOKS = 12,
    SECONDS_KEPT_FOR_CLOSING = 12,
};

static bool may_wait(struct request *req, long limit)
{
    return request_seconds_in(req, RETURNING_SINCE) < limit &&
           run_seconds_left(req->run) > SECONDS_KEPT_FOR_CLOSING;
}

static void restart_wait(struct request *req)
{
    json_set(req->state, RETURNING_SINCE, NULL);
}

static const struct error *set_status(struct request *req, const struct repayment *job, const cJSON *instance,
                                      const char *status)
{
    cJSON *input = json_of("cluster", job->cluster, "status", status);
    json_set(input, "containerInstances", json_list_of(json_get(instance, "arn")));
    return ecs(req->aws, "UpdateContainerInstancesState", input).error;
}

/* The instance that was chosen, while it is still the group's. */
static const cJSON *chosen_instance(const struct repayment *job)
{
    return json_find(loan_members(&job->loan), "InstanceId", job->loan.draining)
               ? json_find(job->instances, "id", job->loan.draining)
               : NULL;
}

static long instances_owed(const struct repayment *job)
{
    return loan_desired_capacity(&job->loan) - job->loan.base;
}

/* An instance that stays must take tasks again. `why` is for those that are still owed. */
static struct progress close_loan(struct request *req, const struct repayment *job, const char *why)
{
    const cJSON *kept = chosen_instance(job);
    const struct error *error =
        json_is(kept, "status", "DRAINING") ? set_status(req, job, kept, "ACTIVE") : NULL;
    if (!error && instances_owed(job) > 0)
        run_warn(req->run, "%s of %s could not be given back: %s. Its desired capacity was %ld before.",
                 text_count(instances_owed(job), "borrowed instance"), job->loan.group_name, why,
                 job->loan.base);
    if (!error)
        error = loan_close(req, &job->loan);
    /* A rollback may go on to take a loan of its own. */
    if (!error)
        json_set(req->state, RETURNED, NULL);
    return done_unless(error);
}

static struct progress terminate(struct request *req, const struct repayment *job, const char *id)
{
    cJSON *input = json_of("InstanceId", id);
    json_set_flag(input, "ShouldDecrementDesiredCapacity", true);
    const struct error *error = autoscaling(req->aws, "TerminateInstanceInAutoScalingGroup", input).error;
    if (!error) {
        run_note(req->run, "Gave instance %s back to %s", id, job->loan.group_name);
        json_set_int(req->state, RETURNED, json_int(req->state, RETURNED) + 1);
        restart_wait(req);
        return look_again();
    }
    if (error_has_code(error, "ScalingActivityInProgress") && may_wait(req, SECONDS_FOR_AN_INSTANCE))
        return again("%s to finish a scaling activity", job->loan.group_name);
    if (error->kind != ERROR_FINAL && error->kind != ERROR_DENIED)
        return failed(error);
    /* A duplicate of this request may have terminated it, which one more look shows. */
    if (error->kind == ERROR_FINAL && !json_is(req->state, REFUSED_TO_TERMINATE, id)) {
        json_set_text(req->state, REFUSED_TO_TERMINATE, id);
        return again("instance %s to be terminated", id);
    }
    return close_loan(req, job, error->message);
}

static struct progress drain(struct request *req, const struct repayment *job, const cJSON *instance)
{
    const char *id = json_text(instance, "id");
    if (json_is(instance, "status", "ACTIVE"))
        return look_again_unless(set_status(req, job, instance, "DRAINING"));

    struct occupancy runs;
    const struct error *error = occupancy_read(req, job, instance, &runs);
    if (error)
        return failed(error);
    if (runs.own + runs.others + runs.stopping == 0)
        return terminate(req, job, id);
    if (may_wait(req, runs.own + runs.others == 0 ? SECONDS_FOR_TASKS_TO_STOP : SECONDS_FOR_AN_INSTANCE))
        return again("instance %s to drain", id);
    return close_loan(req, job, text_format("%s did not drain in time", id));
}

static bool has_unjoined_member(const struct repayment *job)
{
    const struct json_index *joined = json_index(job->instances, "id");
    json_each(member, loan_members(&job->loan))
        if (!json_lookup(joined, json_text(member, "InstanceId")))
            return true;
    return false;
}

static long seconds_for_one_to_be_freed(const struct repayment *job)
{
    const cJSON *task_sets = service_task_sets(job->service);
    if (json_find(task_sets, "status", "DRAINING"))
        return SECONDS_FOR_TASKS_TO_STOP;
    return json_count(task_sets, "") > 1 ? SECONDS_FOR_AN_INSTANCE : SECONDS_TO_BE_FREED;
}

/* Lowering the desired capacity instead would let Auto Scaling pick any instance, tasks and all. */
static struct progress return_next(struct request *req, struct repayment *job)
{
    const char *group = job->loan.group_name;
    bool has_spare = json_count(loan_members(&job->loan), "") > job->loan.base;
    struct reply chosen = has_spare && may_wait(req, SECONDS_FOR_TASKS_TO_STOP)
                              ? choose_instance_to_return(req, job)
                              : reply_of(NULL);
    if (chosen.error)
        return failed(chosen.error);
    if (chosen.body) {
        job->loan.draining = json_text(chosen.body, "id");
        json_set_text(req->state, CHOSEN, job->loan.draining);
        restart_wait(req);
        return look_again_unless(loan_write(req, &job->loan));
    }

    if (!has_spare || has_unjoined_member(job))
        return may_wait(req, SECONDS_FOR_AN_INSTANCE)
                   ? again("the new instances of %s to join the cluster, so that they can be drained", group)
                   : close_loan(req, job, "they have not joined the cluster");
    if (may_wait(req, seconds_for_one_to_be_freed(job)))
        return again("an instance of %s to be free", group);
    return close_loan(req, job, "every instance runs tasks that have nowhere else to go");
}

struct progress loan_repay(struct request *req, const struct loan *loan, const cJSON *service_reference)
{
    struct repayment job = {.loan = *loan,
                            .service_reference = service_reference,
                            .cluster = json_text(service_reference, "ClusterName")};
    /* Never more than was borrowed, whoever else has scaled the group since. */
    long most = loan->added - json_int(req->state, RETURNED);
    if (instances_owed(&job) > most)
        job.loan.base = loan_desired_capacity(loan) - most;
    if (!*job.cluster)
        return close_loan(req, &job, "the deployment group is gone");

    struct reply instances = cluster_instances(req, job.cluster, "");
    job.instances = instances.body;
    if (instances.error || instances_owed(&job) <= 0)
        return instances.error ? failed(instances.error) : close_loan(req, &job, "");
    /* An instance that an earlier request chose, and never drained, may have other tasks by now. */
    const cJSON *chosen = chosen_instance(&job);
    if (chosen && (!json_is(chosen, "status", "ACTIVE") || json_is(req->state, CHOSEN, loan->draining)))
        return drain(req, &job, chosen);
    struct reply service = service_describe(req, service_reference);
    job.service = service.body;
    return service.error ? failed(service.error) : return_next(req, &job);
}

static struct progress give_back(struct request *req, const cJSON *properties)
{
    struct loan loan;
    const struct error *error = loan_read(req, capacity_lender(req), &loan);
    if (error || !loan.is_open)
        return done_unless(error_has_kind(error, ERROR_DENIED) && !capacity_is_borrowed(req) ? NULL : error);
    struct reply group = deployment_group_named_in(req, properties);
    return group.error ? failed(group.error) : loan_repay(req, &loan, service_reference_of(group.body));
}

struct progress capacity_give_back(struct request *req, const cJSON *properties)
{
    if (!*capacity_lender(req) || json_flag(req->state, GIVEN_BACK))
        return done();
    if (json_get(req->state, RETURN_WAIT) &&
        request_seconds_in(req, RETURN_LOOKED_AT) < SECONDS_BETWEEN_LOOKS &&
        run_seconds_left(req->run) > SECONDS_KEPT_FOR_CLOSING)
        return again("%s", json_text(req->state, RETURN_WAIT));

    struct progress progress = give_back(req, properties);
    if (error_has_kind(progress.error, ERROR_UNAVAILABLE) && may_wait(req, SECONDS_FOR_AN_INSTANCE))
        progress = again("AWS to answer, so that instances can be given back");
    if (progress.error && progress.error->kind != ERROR_UNCERTAIN) {
        run_warn(req->run,
                 "Instances borrowed from %s may not have been given back; the next event for this "
                 "resource tries again. %s",
                 capacity_lender(req), progress.error->message);
        progress = done();
    }
    json_set_text(req->state, RETURN_WAIT, progress.waiting_for);
    json_set_int(req->state, RETURN_LOOKED_AT, run_now(req->run));
    json_set_flag(req->state, GIVEN_BACK, is_done(progress));
    return progress;
}
