#include "bluegreen/capacity/return_choice.h"

#include <string.h>

#include "bluegreen/capacity/cluster.h"
#include "bluegreen/capacity/fit.h"
#include "services/container_instances.h"

enum {
    MOST_CANDIDATES = 10
};

static const struct error *count_task(struct aws *aws, const struct cluster_view *cluster, const cJSON *task,
                                      struct occupancy *found)
{
    struct service_ref owner = {cluster->service_ref.cluster, ""};
    if (text_starts_with(json_text(task, "group"), "service:"))
        owner.name = text_field(json_text(task, "group"), ':', 1);
    struct reply service = service_describe(aws, owner);
    if (json_is(service.body, "deploymentController.type", "CODE_DEPLOY"))
        json_push(found->movable, service.body);
    else if (!json_is(service.body, "schedulingStrategy", "DAEMON"))
        found->fixed++;
    return service.error;
}

long occupancy_running(const struct occupancy *tasks)
{
    return json_count(tasks->movable, "") + tasks->fixed;
}

const struct error *occupancy_read(struct aws *aws, const struct cluster_view *cluster, const cJSON *instance,
                                   struct occupancy *found)
{
    *found = (struct occupancy){.movable = json_list()};
    struct reply tasks = instance_tasks(aws, cluster->service_ref.cluster, instance, "RUNNING");
    json_each(task, tasks.body) {
        const struct error *error = count_task(aws, cluster, task, found);
        if (error)
            return error;
    }
    if (tasks.error || occupancy_running(found) > 0)
        return tasks.error;

    tasks = instance_tasks(aws, cluster->service_ref.cluster, instance, "STOPPED");
    json_each(task, tasks.body)
        if (!json_is(task, "lastStatus", "STOPPED"))
            found->stopping++;
    return tasks.error;
}

/* Takes the room for as many of the service's tasks as it can from `elsewhere`, and counts them off. */
static const struct error *place_tasks(struct aws *aws, const char *cluster, const cJSON *service,
                                       cJSON *elsewhere, long *unplaced)
{
    /* A service in the middle of a deployment is left alone. */
    if (json_count(service_task_sets(service), "") != 1)
        return NULL;
    struct reply definition =
        task_definition_describe(aws, json_text(service_primary(service), "taskDefinition"));
    if (definition.error)
        return definition.error;
    struct service_ref service_ref = {cluster, json_text(service, "serviceName")};
    struct reply candidates = cluster_candidates(aws, service_ref, service, definition.body, NULL);
    if (candidates.error)
        return candidates.error;

    struct demand demand = demand_of(definition.body, service);
    const struct json_index *allowed = json_index(candidates.body, "id");
    json_each_editable(instance, elsewhere) {
        const cJSON *candidate = json_lookup(allowed, json_text(instance, "id"));
        json_set_flag(instance, "hosts", json_flag(candidate, "hosts"));
        while (candidate && *unplaced > 0 && fit_place(&demand, instance))
            (*unplaced)--;
    }
    return NULL;
}

static long tasks_of(const cJSON *service, const struct occupancy *tasks)
{
    long count = 0;
    json_each(owner, tasks->movable)
        if (json_is(owner, "serviceName", json_text(service, "serviceName")))
            count++;
    return count;
}

/* Draining stops tasks whether or not they can be replaced, so it is begun only when they can. */
static const struct error *fit_elsewhere(struct aws *aws, const struct cluster_view *cluster,
                                         const cJSON *instance, const struct occupancy *tasks, bool *fits)
{
    cJSON *elsewhere = json_list();
    json_each(other, cluster->instances)
        if (json_is(other, "provider", json_text(instance, "provider")) &&
            !json_is(other, "id", json_text(instance, "id")))
            json_push(elsewhere, other);

    json_each(service, json_distinct(tasks->movable, "serviceName")) {
        long unplaced = tasks_of(service, tasks);
        const struct error *error =
            place_tasks(aws, cluster->service_ref.cluster, service, elsewhere, &unplaced);
        if (error || unplaced > 0)
            return error;
    }
    *fits = true;
    return NULL;
}

static bool may_be_terminated(const cJSON *member)
{
    return json_is(member, "LifecycleState", "InService") && !json_flag(member, "ProtectedFromScaleIn");
}

/* The instances that may go, each with the number of the group's instances in its zone. */
static cJSON *candidates_among(const struct cluster_view *cluster, const cJSON *members)
{
    cJSON *zones = json_object();
    json_each(member, members) {
        const char *zone = json_text(member, "AvailabilityZone");
        json_set_int(zones, zone, json_int(zones, zone) + 1);
    }

    const struct json_index *by_id = json_index(members, "InstanceId");
    cJSON *candidates = json_list();
    json_each(instance, cluster->instances) {
        if (json_has(cluster->leaving, json_text(instance, "id")))
            continue;
        const cJSON *member = json_lookup(by_id, json_text(instance, "id"));
        if (may_be_terminated(member) && instance_takes_tasks(instance))
            json_set(json_push(candidates, instance), "inZone",
                     json_member(zones, json_text(member, "AvailabilityZone")));
    }
    return candidates;
}

/*
 * Fewest tasks; then the fullest zone, since Auto Scaling rebalances uneven zones without draining; then the
 * id, so that duplicates of a run choose alike.
 */
static bool goes_before(const cJSON *one, const cJSON *other)
{
    if (json_int(one, "tasks") != json_int(other, "tasks"))
        return json_int(one, "tasks") < json_int(other, "tasks");
    if (json_int(one, "inZone") != json_int(other, "inZone"))
        return json_int(one, "inZone") > json_int(other, "inZone");
    return strcmp(json_text(one, "id"), json_text(other, "id")) < 0;
}

static cJSON *take_best(cJSON *candidates)
{
    cJSON *best = json_first(candidates);
    json_each_editable(candidate, candidates)
        if (goes_before(candidate, best))
            best = candidate;
    return cJSON_DetachItemViaPointer(candidates, best);
}

static bool holds_deploying_neighbour(const struct cluster_view *cluster, const struct occupancy *tasks)
{
    json_each(service, tasks->movable)
        if (!json_is(service, "serviceName", cluster->service_ref.name) &&
            json_count(service_task_sets(service), "") > 1)
            return true;
    return false;
}

struct reply choose_instance_to_return(struct aws *aws, struct cluster_view *cluster, const cJSON *members)
{
    cJSON *candidates = candidates_among(cluster, members);
    cJSON *movable = NULL;
    for (int tried = 0; tried < MOST_CANDIDATES && !json_is_empty(candidates); tried++) {
        cJSON *instance = take_best(candidates);
        struct occupancy tasks;
        const struct error *error = occupancy_read(aws, cluster, instance, &tasks);
        if (error)
            return reply_error(error);
        if (occupancy_running(&tasks) == 0)
            return reply_of(instance);
        if (holds_deploying_neighbour(cluster, &tasks))
            cluster->has_deploying_neighbour = true;
        /* While another instance is leaving, free room may be on it, or be meant for its tasks. */
        if (movable || tasks.fixed > 0 || !json_is_empty(cluster->leaving))
            continue;

        bool fits = false;
        error = fit_elsewhere(aws, cluster, instance, &tasks, &fits);
        if (error)
            return reply_error(error);
        if (fits)
            movable = instance;
    }
    if (movable)
        json_set_flag(movable, "movesTasks", true);
    return reply_of(movable);
}
