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
    if (same_service(owner, cluster->service_ref)) {
        found->own++;
        return NULL;
    }
    struct reply service = service_describe(aws, owner);
    if (!json_is(service.body, "schedulingStrategy", "DAEMON"))
        found->others++;
    return service.error;
}

const struct error *occupancy_read(struct aws *aws, const struct cluster_view *cluster, const cJSON *instance,
                                   struct occupancy *found)
{
    *found = (struct occupancy){0};
    struct reply tasks = instance_tasks(aws, cluster->service_ref.cluster, instance, "RUNNING");
    json_each(task, tasks.body) {
        const struct error *error = count_task(aws, cluster, task, found);
        if (error)
            return error;
    }
    if (tasks.error || found->own + found->others > 0)
        return tasks.error;

    tasks = instance_tasks(aws, cluster->service_ref.cluster, instance, "STOPPED");
    json_each(task, tasks.body)
        if (!json_is(task, "lastStatus", "STOPPED"))
            found->stopping++;
    return tasks.error;
}

/* Draining stops tasks whether or not they can be replaced, so it is begun only when they can. */
static const struct error *fit_elsewhere(struct aws *aws, const struct cluster_view *cluster,
                                         const cJSON *instance, long tasks, bool *fits)
{
    if (json_count(service_task_sets(cluster->service), "") != 1)
        return NULL;
    /* The room may be on an instance that is leaving, or be meant for that instance's tasks. */
    if (!json_is_empty(cluster->leaving))
        return NULL;
    struct reply definition =
        task_definition_describe(aws, json_text(service_primary(cluster->service), "taskDefinition"));
    if (definition.error)
        return definition.error;
    struct reply candidates =
        cluster_candidates(aws, cluster->service_ref, cluster->service, definition.body, NULL);
    if (candidates.error)
        return candidates.error;

    cJSON *elsewhere = json_list();
    json_each(candidate, candidates.body)
        if (json_is(candidate, "provider", json_text(instance, "provider")) &&
            !json_is(candidate, "id", json_text(instance, "id")))
            json_push(elsewhere, candidate);
    struct demand demand = demand_of(definition.body, cluster->service);
    *fits = fit_count(&demand, elsewhere, tasks).tasks >= tasks;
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

struct reply choose_instance_to_return(struct aws *aws, const struct cluster_view *cluster,
                                       const cJSON *members)
{
    cJSON *candidates = candidates_among(cluster, members);
    cJSON *movable = NULL;
    for (int tried = 0; tried < MOST_CANDIDATES && !json_is_empty(candidates); tried++) {
        cJSON *instance = take_best(candidates);
        struct occupancy tasks;
        const struct error *error = occupancy_read(aws, cluster, instance, &tasks);
        if (error)
            return reply_error(error);
        if (tasks.own + tasks.others == 0)
            return reply_of(instance);
        if (movable || tasks.others > 0)
            continue;

        bool fits = false;
        error = fit_elsewhere(aws, cluster, instance, tasks.own, &fits);
        if (error)
            return reply_error(error);
        if (fits)
            movable = instance;
    }
    if (movable)
        json_set_flag(movable, "movesTasks", true);
    return reply_of(movable);
}
