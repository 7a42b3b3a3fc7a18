#include "bluegreen/group_search.h"

#include "bluegreen/codedeploy_shift.h"
#include "services/deployment.h"
#include "services/inventory.h"

/* The member that groups_search adds to a group. */
#define LATEST "latestDeployment"

enum {
    APPLICATIONS_BETWEEN_NOTES = 25
};

struct search {
    struct run *run;
    const cJSON *services;
    cJSON *groups;       /* of those services */
    cJSON *applications; /* the names of those that have been read */
};

static const cJSON *service_of_group(const cJSON *services, const cJSON *group)
{
    const cJSON *service = json_find(services, "serviceName", group_service(group).name);
    if (!service || !same_service(service_ref_of(service), group_service(group)))
        return NULL;
    return service;
}

static bool is_complete(const struct search *search)
{
    return json_count(search->groups, "") >= json_count(search->services, "");
}

static const struct error *search_application(struct search *search, const char *application)
{
    json_push_text(search->applications, application);
    struct reply groups = deployment_groups_of_application(search->run->aws, application);
    json_each(group, groups.body)
        if (service_of_group(search->services, group))
            json_push(search->groups, group);
    return groups.error;
}

static const struct error *search_applications(struct search *search, const cJSON *names)
{
    json_each(name, names) {
        if (is_complete(search) || json_has(search->applications, json_text(name, "")))
            continue;
        const struct error *error = search_application(search, json_text(name, ""));
        if (error && !error_has_code(error, "ApplicationDoesNotExistException"))
            return error;
        long searched = json_count(search->applications, "");
        if (searched % APPLICATIONS_BETWEEN_NOTES == 0)
            run_note(search->run, "Searched %ld CodeDeploy applications", searched);
    }
    return NULL;
}

static struct reply describe_deployments(struct aws *aws, const cJSON *candidates)
{
    cJSON *ids = json_list();
    json_each(id, candidates)
        if (is_deployment_id(json_text(id, "")))
            json_push(ids, id);
    return deployments_describe(aws, json_distinct(ids, ""));
}

static const char *deployment_of_live_tasks(const cJSON *service)
{
    return json_text(service_primary(service), "externalId");
}

/* A service that has been deployed names its deployment, which spares it a search of the whole account. */
static const struct error *search_account(struct search *search)
{
    cJSON *ids = json_list();
    json_each(service, search->services)
        json_push_text(ids, deployment_of_live_tasks(service));
    struct reply deployments = describe_deployments(search->run->aws, ids);
    if (deployments.error)
        return deployments.error;
    const struct error *error = search_applications(search, json_pluck(deployments.body, "applicationName"));
    if (error || is_complete(search))
        return error;

    struct reply names = application_names(search->run->aws);
    if (names.error)
        return names.error;
    return search_applications(search, names.body);
}

/* The service is asked first: nothing promises that a group's summary is up to date during a deployment. */
static const char *latest_id(const cJSON *service, const cJSON *group)
{
    const char *last_attempted = deployment_id(json_get(group, "lastAttemptedDeployment"));
    return text_or(deployment_of_newest_tasks(service),
                   text_or(last_attempted, deployment_of_live_tasks(service)));
}

/* `ids` has one text for each group. A group whose deployment is not found keeps the one that it has. */
static const struct error *attach_deployments(struct search *search, const cJSON *ids)
{
    struct reply deployments = describe_deployments(search->run->aws, ids);
    const cJSON *id = json_first(ids);
    for (cJSON *group = json_first(search->groups); group && id; group = group->next, id = id->next) {
        const cJSON *deployment = json_find(deployments.body, "deploymentId", json_text(id, ""));
        if (deployment)
            json_set(group, LATEST, deployment);
    }
    return deployments.error;
}

static const struct error *attach_latest_deployments(struct search *search)
{
    cJSON *latest = json_list();
    json_each(group, search->groups)
        json_push_text(latest, latest_id(service_of_group(search->services, group), group));
    const struct error *error = attach_deployments(search, latest);
    if (error)
        return error;

    cJSON *rolled_back = json_list();
    json_each(group, search->groups)
        json_push_text(rolled_back, json_text(group, LATEST ".rollbackInfo.rollbackTriggeringDeploymentId"));
    return attach_deployments(search, rolled_back);
}

struct reply groups_search(struct run *run, const cJSON *services, const char *application)
{
    struct search search = {run, services, json_list(), json_list()};
    const struct error *error = NULL;
    if (*application)
        error = search_application(&search, application);
    else
        error = search_account(&search);
    if (!error)
        error = attach_latest_deployments(&search);
    return (struct reply){search.groups, error};
}

const cJSON *group_among(const cJSON *groups, const cJSON *service)
{
    struct service_ref service_ref = service_ref_of(service);
    json_each(group, groups)
        if (same_service(group_service(group), service_ref))
            return group;
    return NULL;
}

const cJSON *group_latest_deployment(const cJSON *group)
{
    return json_get(group, LATEST);
}
