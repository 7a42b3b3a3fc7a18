#include "capacity/return_choice.h"

#include <string.h>

#include "capacity/cluster.h"
#include "capacity/fit.h"
#include "domain/service.h"

enum {
    MOST_CANDIDATES = 10
};

static struct reply tasks_on(struct request *req, const struct repayment *job, const cJSON *instance,
                             const char *desired_status)
{
    const cJSON *input = json_of("cluster", job->cluster, "containerInstance", json_text(instance, "arn"),
                                 "desiredStatus", desired_status);
    struct reply arns = aws_list(req->aws, AWS_ECS, "ListTasks", input, "taskArns");
    return arns.error ? arns : tasks_describe(req, job->cluster, arns.body);
}

static const struct error *count_task(struct request *req, const struct repayment *job, const cJSON *task,
                                      struct occupancy *found)
{
    const char *group = json_text(task, "group");
    const char *name = text_starts_with(group, "service:") ? text_field(group, ':', 1) : "";
    if (json_is(job->service_reference, "ServiceName", name)) {
        found->own++;
        return NULL;
    }
    struct reply service =
        *name ? service_describe(req, json_of("ClusterName", job->cluster, "ServiceName", name))
              : reply_of(NULL);
    found->others += !json_is(service.body, "schedulingStrategy", "DAEMON");
    return service.error;
}

const struct error *occupancy_read(struct request *req, const struct repayment *job, const cJSON *instance,
                                   struct occupancy *found)
{
    *found = (struct occupancy){0};
    struct reply tasks = tasks_on(req, job, instance, "RUNNING");
    json_each(task, tasks.body) {
        const struct error *error = count_task(req, job, task, found);
        if (error)
            return error;
    }
    if (tasks.error || found->own + found->others > 0)
        return tasks.error;

    tasks = tasks_on(req, job, instance, "STOPPED");
    json_each(task, tasks.body)
        found->stopping += !json_is(task, "lastStatus", "STOPPED");
    return tasks.error;
}

/* Draining stops tasks whether or not they can be replaced, so it is begun only when they can. */
static const struct error *fit_elsewhere(struct request *req, const struct repayment *job,
                                         const cJSON *instance, long tasks, bool *fits)
{
    if (json_count(service_task_sets(job->service), "") != 1)
        return NULL;
    struct reply definition =
        task_definition_describe(req, json_text(service_primary(job->service), "taskDefinition"));
    struct reply candidates = definition.error ? definition
                                               : cluster_candidates(req, job->service_reference, job->service,
                                                                    definition.body, NULL);

    cJSON *elsewhere = json_list();
    json_each(candidate, candidates.body)
        if (json_is(candidate, "provider", json_text(instance, "provider")) &&
            !json_is(candidate, "id", json_text(instance, "id")))
            json_push(elsewhere, candidate);
    struct demand demand = demand_of(definition.body, job->service);
    *fits = fit_count(&demand, elsewhere, tasks).tasks >= tasks;
    return candidates.error;
}

/* The instances that may go, each with the number of the group's instances in its zone. */
static cJSON *candidates_of(const struct repayment *job)
{
    const cJSON *members = loan_members(&job->loan);
    cJSON *zones = json_object();
    json_each(member, members)
        json_set_int(zones, json_text(member, "AvailabilityZone"),
                     json_int(zones, json_text(member, "AvailabilityZone")) + 1);

    const struct json_index *by_id = json_index(members, "InstanceId");
    cJSON *candidates = json_list();
    json_each(instance, job->instances) {
        const cJSON *member = json_lookup(by_id, json_text(instance, "id"));
        if (json_is(member, "LifecycleState", "InService") && !json_flag(member, "ProtectedFromScaleIn") &&
            instance_takes_tasks(instance))
            json_set(json_push(candidates, instance), "inZone",
                     json_member(zones, json_text(member, "AvailabilityZone")));
    }
    return candidates;
}

/*
 * Fewest tasks; then the fullest zone, since Auto Scaling rebalances uneven zones without draining; then the
 * id, so that duplicates of a request choose alike.
 */
static bool goes_before(const cJSON *one, const cJSON *other)
{
    if (json_int(one, "tasks") != json_int(other, "tasks"))
        return json_int(one, "tasks") < json_int(other, "tasks");
    if (json_int(one, "inZone") != json_int(other, "inZone"))
        return json_int(one, "inZone") > json_int(other, "inZone");
    return strcmp(json_text(one, "id"), json_text(other, "id")) < 0;
}

static const cJSON *take_best(cJSON *candidates)
{
    cJSON *best = json_first(candidates);
    json_each_editable(candidate, candidates)
        if (goes_before(candidate, best))
            best = candidate;
    return cJSON_DetachItemViaPointer(candidates, best);
}

struct reply choose_instance_to_return(struct request *req, const struct repayment *job)
{
    cJSON *candidates = candidates_of(job);
    const cJSON *movable = NULL;
    const cJSON *instance;
    for (int tried = 0; tried < MOST_CANDIDATES && (instance = take_best(candidates)); tried++) {
        struct occupancy runs;
        bool can_move = false;
        const struct error *error = occupancy_read(req, job, instance, &runs);
        if (!error && runs.own > 0 && runs.others == 0 && !movable)
            error = fit_elsewhere(req, job, instance, runs.own, &can_move);
        if (error || runs.own + runs.others == 0)
            return error ? reply_error(error) : reply_of(instance);
        movable = can_move ? instance : movable;
    }
    return reply_of(movable);
}
