/* Returning borrowed instances, one at a time: choose, drain, and terminate once only daemons are left. */
#include <string.h>

#include "capacity/capacity.h"
#include "capacity/cluster.h"
#include "capacity/loan.h"
#include "domain/rollout.h"

enum {
    SECONDS_FOR_AN_INSTANCE = 420,
    SECONDS_KEPT_FOR_CLOSING = 12,
    MOST_CANDIDATES = 10
};

struct repayment {
    struct loan loan;
    const cJSON *service_reference;
    const char *cluster;
    const cJSON *instances; /* all of the cluster's */
};

/* What an instance runs, by the services that want it running. */
struct occupancy {
    long daemons;
    long own; /* of the deployed service */
    long others;
};

static const struct error *read_occupancy(struct request *req, const struct repayment *job,
                                          const cJSON *instance, struct occupancy *found)
{
    *found = (struct occupancy){0};
    const cJSON *input = json_of("cluster", job->cluster, "containerInstance", json_text(instance, "arn"));
    struct reply tasks = aws_list(req->aws, AWS_ECS, "ListTasks", input, "taskArns");
    if (!tasks.error)
        tasks = tasks_describe(req, job->cluster, tasks.body);
    json_each(task, tasks.body) {
        const char *name = text_starts_with(json_text(task, "group"), "service:")
                               ? text_field(json_text(task, "group"), ':', 1)
                               : "";
        bool is_own = json_is(job->service_reference, "ServiceName", name);
        struct reply service =
            *name && !is_own
                ? service_describe(req, json_of("ClusterName", job->cluster, "ServiceName", name))
                : reply_of(NULL);
        if (service.error)
            return service.error;
        bool is_daemon = json_is(service.body, "schedulingStrategy", "DAEMON");
        found->daemons += is_daemon;
        found->own += is_own;
        found->others += !is_daemon && !is_own;
    }
    return tasks.error;
}

/* Draining stops tasks whether or not they can be replaced, so it is begun only when they can. */
static const struct error *has_room_elsewhere(struct request *req, const struct repayment *job,
                                              const cJSON *instance, long tasks, bool *has_room)
{
    struct reply service = service_describe(req, job->service_reference);
    const cJSON *primary = service_primary(service.body);
    struct reply definition = primary ? task_definition_describe(req, json_text(primary, "taskDefinition"))
                                      : reply_error(service.error);
    struct reply candidates =
        definition.body ? cluster_candidates(req, job->service_reference, service.body, definition.body, NULL)
                        : definition;

    cJSON *elsewhere = json_list();
    json_each(candidate, candidates.body)
        if (json_is(candidate, "provider", json_text(instance, "provider")) &&
            !json_is(candidate, "id", json_text(instance, "id")))
            json_push(elsewhere, candidate);
    struct demand demand = demand_of(definition.body, service.body);
    *has_room = json_count(service_task_sets(service.body), "") == 1 &&
                fit_count(&demand, elsewhere, tasks).tasks >= tasks;
    return candidates.error;
}

/* Fewest tasks first, and then by id, so that duplicates of a request choose alike. */
static const cJSON *next_candidate(const struct repayment *job, const struct json_index *members,
                                   const cJSON *tried)
{
    const cJSON *best = NULL;
    json_each(instance, job->instances) {
        const cJSON *member = json_lookup(members, json_text(instance, "id"));
        if (!json_is(member, "LifecycleState", "InService") || json_flag(member, "ProtectedFromScaleIn") ||
            !instance_takes_tasks(instance) || json_has(tried, json_text(instance, "id")))
            continue;
        long difference = best ? json_int(instance, "tasks") - json_int(best, "tasks") : -1;
        if (difference < 0 ||
            (difference == 0 && strcmp(json_text(instance, "id"), json_text(best, "id")) < 0))
            best = instance;
    }
    return best;
}

/* An instance with only daemons if there is one; else one whose tasks are the service's and can move. */
static struct reply choose(struct request *req, const struct repayment *job)
{
    const struct json_index *members = json_index(loan_members(&job->loan), "InstanceId");
    const cJSON *movable = NULL;
    cJSON *tried = json_list();
    for (const cJSON *instance;
         json_count(tried, "") < MOST_CANDIDATES && (instance = next_candidate(job, members, tried));) {
        json_push(tried, json_get(instance, "id"));
        struct occupancy runs;
        bool can_move = false;
        const struct error *error = read_occupancy(req, job, instance, &runs);
        if (!error && runs.own > 0 && runs.others == 0 && !movable)
            error = has_room_elsewhere(req, job, instance, runs.own, &can_move);
        if (error || runs.own + runs.others == 0)
            return error ? reply_error(error) : reply_of(instance);
        movable = can_move ? instance : movable;
    }
    return reply_of(movable);
}

static const struct error *set_status(struct request *req, const struct repayment *job, const cJSON *instance,
                                      const char *status)
{
    cJSON *input = json_of("cluster", job->cluster, "status", status);
    json_set(input, "containerInstances", json_list_of(json_get(instance, "arn")));
    return ecs(req->aws, "UpdateContainerInstancesState", input).error;
}

static bool is_out_of_time(struct request *req)
{
    return request_seconds_in(req, "returningSince") > SECONDS_FOR_AN_INSTANCE ||
           request_seconds_left(req) < SECONDS_KEPT_FOR_CLOSING;
}

static struct progress close_short(struct request *req, const struct repayment *job, long owed,
                                   const char *why)
{
    request_warn(
        req, "%s of %s could not be given back: %s. Lower its desired capacity to %ld when they are free.",
        text_count(owed, "borrowed instance"), job->loan.group_name, why, job->loan.base);
    return done_unless(loan_close(req, &job->loan));
}

static struct progress retire(struct request *req, const struct repayment *job, const cJSON *instance,
                              long owed)
{
    const char *id = json_text(instance, "id");
    if (json_is(instance, "status", "ACTIVE") && !is_out_of_time(req))
        return look_again_unless(set_status(req, job, instance, "DRAINING"));

    struct occupancy runs;
    const struct error *error = read_occupancy(req, job, instance, &runs);
    /* The instance's own count includes tasks that are still stopping, which the list leaves out. */
    bool is_empty = json_is(instance, "status", "DRAINING") && runs.own + runs.others == 0 &&
                    json_int(instance, "tasks") <= runs.daemons;
    if (!error && !is_empty && !is_out_of_time(req))
        return again("instance %s to drain", id);
    if (!error && !is_empty)
        error = set_status(req, job, instance, "ACTIVE");
    if (error || !is_empty)
        return error ? failed(error)
                     : close_short(req, job, owed, text_format("%s did not drain in time", id));

    cJSON *input = json_of("InstanceId", id);
    json_set_flag(input, "ShouldDecrementDesiredCapacity", true);
    /* ValidationError: a duplicate of this request has terminated it. The next look shows that. */
    struct reply terminated = autoscaling(req->aws, "TerminateInstanceInAutoScalingGroup", input);
    if (error_has_code(terminated.error, "ValidationError") && !is_out_of_time(req))
        return again("instance %s to be terminated", id);
    if (!terminated.error)
        request_note(req, "Gave instance %s back to %s", id, job->loan.group_name);
    json_set(req->state, "returningSince", NULL);
    return look_again_unless(terminated.error);
}

static struct progress return_one(struct request *req, struct repayment *job, long owed)
{
    struct reply instances = cluster_instances(req, job->cluster, "");
    if (instances.error)
        return failed(instances.error);
    job->instances = instances.body;
    const cJSON *members = loan_members(&job->loan);
    const cJSON *draining = json_find(job->instances, "id", job->loan.draining);
    if (draining && json_find(members, "InstanceId", job->loan.draining))
        return retire(req, job, draining, owed);

    struct reply chosen = is_out_of_time(req) ? reply_of(NULL) : choose(req, job);
    if (chosen.body) {
        job->loan.draining = json_text(chosen.body, "id");
        return look_again_unless(loan_write(req, &job->loan));
    }
    if (chosen.error)
        return failed(chosen.error);

    const struct json_index *joined = json_index(job->instances, "id");
    json_each(member, members)
        if (!json_lookup(joined, json_text(member, "InstanceId")))
            return is_out_of_time(req) ? close_short(req, job, owed, "they have not joined the cluster")
                                       : again("instance %s to join the cluster, so that it can be drained",
                                               json_text(member, "InstanceId"));
    /* The tasks of the release that lost may take a moment to be told to stop. */
    if (request_seconds_in(req, "returningSince") < 30 && !is_out_of_time(req))
        return again("an instance of %s to be free", job->loan.group_name);
    return close_short(req, job, owed, "every instance runs tasks that have nowhere else to go");
}

static struct progress give_back(struct request *req)
{
    struct repayment job;
    const struct error *error = loan_read(req, capacity_lender(req), &job.loan);
    if (error || !job.loan.is_open)
        return done_unless(error_has_kind(error, ERROR_DENIED) && !capacity_is_borrowed(req) ? NULL : error);

    /* Never more than was borrowed, nor below where the group began, whoever else has scaled it since. */
    long desired = loan_desired_capacity(&job.loan);
    if (desired > job.loan.base + job.loan.added)
        job.loan.base = desired - job.loan.added;
    long owed = desired - job.loan.base;
    if (owed <= 0)
        return done_unless(loan_close(req, &job.loan));

    const cJSON *properties = req->is_rollback ? req->old_properties : req->properties;
    struct reply group = deployment_group_describe(req, json_text(properties, "ApplicationName"),
                                                   json_text(properties, "DeploymentGroupName"));
    if (!group.body)
        return group.error ? failed(group.error)
                           : close_short(req, &job, owed, "the deployment group is gone");
    job.service_reference = service_reference_of(group.body);
    job.cluster = json_text(job.service_reference, "ClusterName");

    /* What was never launched needs no terminating. The wait is for a launch that is only late. */
    long launched = json_count(loan_members(&job.loan), "");
    if (launched < desired && request_seconds_in(req, "returningSince") < 60 && !is_out_of_time(req))
        return again("%s to launch the instances that it was asked for", job.loan.group_name);
    if (launched < desired)
        return look_again_unless(
            loan_set_capacity(req, &job.loan, launched > job.loan.base ? launched : job.loan.base));
    return return_one(req, &job, owed);
}

struct progress capacity_give_back(struct request *req)
{
    if (!*capacity_lender(req) || json_flag(req->state, "givenBack"))
        return done();
    struct progress progress = give_back(req);
    if (progress.error && progress.error->kind != ERROR_UNCERTAIN) {
        request_warn(req,
                     "Instances borrowed from %s may not have been given back; the next event for this "
                     "resource tries again. %s",
                     capacity_lender(req), progress.error->message);
        progress = done();
    }
    json_set_flag(req->state, "givenBack", is_done(progress));
    return progress;
}
