#include "commands/survey.h"

#include <string.h>

#include "bluegreen/controller.h"
#include "bluegreen/group_search.h"
#include "services/inventory.h"
#include "services/routes.h"
#include "services/target_group.h"
#include "suggestion.h"

enum {
    TARGET_GROUPS_IN_A_BATCH = 20
};

/* ". Did you mean ...?", or "". A suggestion is not worth failing for, so an error is passed over. */
static const char *suggest_service(const struct command_request *request)
{
    const char *given = text_after_last(request->service, '/');
    cJSON *names = json_list();
    json_each(arn, cluster_service_arns(request->run->aws, request->cluster).body) {
        const char *name = text_after_last(json_text(arn, ""), '/');
        if (text_equal(name, given))
            continue;
        /* CloudFormation puts the stack's name before a logical id, and a random text after it. */
        if (strcasestr(name, given))
            return text_format(". Did you mean %s?", name);
        json_push_text(names, name);
    }
    return suggest_nearest(given, names);
}

static struct reply named_service(const struct command_request *request)
{
    struct reply found =
        services_describe(request->run->aws, request->cluster, json_list_of(json_string(request->service)));
    if (found.error)
        return found;
    if (json_is_empty(found.body))
        return reply_error(error_new("Cluster %s in %s has no service %s%s", request->cluster,
                                     request->region, request->service,
                                     text_or(suggest_service(request), ".")));
    if (!controller_of(json_first(found.body)))
        return reply_error(error_new("Service %s is not deployed blue/green, by CodeDeploy or by ECS.",
                                     service_title(service_ref_of(json_first(found.body)))));
    return found;
}

static struct reply blue_green_services(const struct command_request *request)
{
    struct reply arns = cluster_service_arns(request->run->aws, request->cluster);
    if (arns.error)
        return arns;
    struct reply described = services_describe(request->run->aws, request->cluster, arns.body);
    cJSON *services = json_list();
    json_each(service, described.body)
        if (controller_of(service))
            json_push(services, service);
    return (struct reply){services, described.error};
}

static const struct error *read_services(const struct command_request *request, struct survey *survey)
{
    struct reply services;
    if (survey->is_of_one_service)
        services = named_service(request);
    else
        services = blue_green_services(request);
    if (error_has_code(services.error, "ClusterNotFoundException"))
        return error_new("There is no cluster %s in %s.", request->cluster, request->region);
    survey->services = services.body;
    return services.error;
}

static const struct error *read_groups(const struct command_request *request, struct survey *survey)
{
    cJSON *with_groups = json_list();
    json_each(service, survey->services)
        if (controller_of(service)->has_deployment_group)
            json_push(with_groups, service);
    if (json_is_empty(with_groups))
        return NULL;

    struct reply groups = groups_search(request->run, with_groups, request->application);
    if (error_has_code(groups.error, "ApplicationDoesNotExistException"))
        return error_new("There is no CodeDeploy application %s in %s.", request->application,
                         request->region);
    survey->groups = groups.body;
    return groups.error;
}

/* The services of other applications would all seem to have lost their groups. */
static const struct error *keep_to_application(const struct command_request *request, struct survey *survey)
{
    cJSON *kept = json_list();
    json_each(service, survey->services)
        if (!controller_of(service)->has_deployment_group || group_among(survey->groups, service))
            json_push(kept, service);
    survey->services = kept;
    if (survey->is_of_one_service && json_is_empty(kept))
        return error_new("Application %s has no deployment group for service %s. Leave the application out "
                         "to search for it.",
                         request->application, request->service);
    return NULL;
}

cJSON *surveyed_pair(const cJSON *service, const cJSON *group)
{
    const struct controller *controller = controller_of(service);
    if (controller->has_deployment_group && !group)
        return json_list_of(json_string(task_set_target_group(service_primary(service))));
    return controller->target_groups(service, group);
}

static const struct error *read_target_groups(struct survey *survey)
{
    cJSON *names = json_list();
    json_each(service, survey->services)
        json_each(reference, surveyed_pair(service, group_among(survey->groups, service)))
            if (*json_text(reference, ""))
                json_push_text(names, target_group_name(json_text(reference, "")));

    cJSON *described = json_list();
    json_each(batch, json_batches(json_distinct(names, ""), TARGET_GROUPS_IN_A_BATCH)) {
        /* One missing name fails its whole batch, whose groups are then asked for singly. */
        struct reply found =
            reply_unless(target_groups_describe(survey->run->aws, batch), "TargetGroupNotFound");
        if (found.error)
            return found.error;
        json_push_all(described, found.body);
    }
    survey->target_groups = described;
    return NULL;
}

const struct error *survey_read(const struct command_request *request, struct survey *survey)
{
    *survey = (struct survey){request->run, *request->service != '\0', .routes = json_object()};
    const struct error *error = read_services(request, survey);
    if (!error)
        error = read_groups(request, survey);
    if (!error && *request->application)
        error = keep_to_application(request, survey);
    if (!error)
        error = read_target_groups(survey);
    return error;
}

struct reply surveyed_target_group(const struct survey *survey, const char *reference)
{
    const cJSON *group = json_find(survey->target_groups, "TargetGroupName", target_group_name(reference));
    if (group && same_target_group(reference, json_text(group, "TargetGroupArn")))
        return reply_of(group);
    return target_group_describe(survey->run->aws, reference);
}

struct reply surveyed_routes(struct survey *survey, const char *load_balancer)
{
    const cJSON *known = json_member(survey->routes, load_balancer);
    if (known || !*load_balancer)
        return reply_of(known);
    struct reply listeners = listeners_of_load_balancer(survey->run->aws, load_balancer);
    if (listeners.error)
        return listeners;
    struct reply routes = routes_of_described_listeners(survey->run->aws, listeners.body);
    if (routes.error)
        return routes;

    cJSON *titled = json_set(survey->routes, load_balancer, routes.body);
    json_each_editable(route, titled) {
        const cJSON *listener = json_find(listeners.body, "ListenerArn", route_listener(route));
        if (listener)
            json_set_text(route, LISTENER_TITLE,
                          text_format("%s:%s", json_text(listener, "Protocol"), json_text(listener, "Port")));
    }
    return reply_of(titled);
}
