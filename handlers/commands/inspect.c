#include "commands/inspect.h"

#include "bluegreen/group_search.h"
#include "commands/examine.h"
#include "services/deployment_group.h"
#include "services/forward.h"
#include "services/inventory.h"
#include "services/routes.h"
#include "services/target_group.h"

static const struct error *read_pair(struct survey *survey, struct inspection *inspection)
{
    struct pair *pair = &inspection->pair;
    for (struct pair_member *member = pair->members; member < pair->members + 2; member++) {
        struct reply group = surveyed_target_group(survey, member->reference);
        if (group.error)
            return group.error;
        member->group = group.body;
        member->arn = json_text(group.body, "TargetGroupArn");
    }
    return pair_find_live(survey->run->aws, pair);
}

static const struct error *read_targets(struct survey *survey, struct inspection *inspection)
{
    struct pair *pair = &inspection->pair;
    const struct error *error = pair_targets(survey->run->aws, pair, pair->members[0].arn).error;
    if (error)
        return error;
    return pair_targets(survey->run->aws, pair, pair->members[1].arn).error;
}

static const char *load_balancer(const struct inspection *inspection)
{
    const struct pair_member *members = inspection->pair.members;
    if (*group_production_listener(inspection->group))
        return load_balancer_of(group_production_listener(inspection->group));
    return text_or(json_text(members[0].group, "LoadBalancerArns.0"),
                   json_text(members[1].group, "LoadBalancerArns.0"));
}

/* As pair_is_in_actions, but allocating nothing: it is asked for every service and route of a cluster. */
static bool names_group(const cJSON *route, const char *group_arn)
{
    const cJSON *action = forward_action(route_actions(route));
    if (!*group_arn)
        return false;
    return json_is(action, "TargetGroupArn", group_arn) ||
           json_find(json_get(action, "ForwardConfig.TargetGroups"), "TargetGroupArn", group_arn);
}

static const struct error *read_routes(struct survey *survey, struct inspection *inspection)
{
    const struct pair_member *members = inspection->pair.members;
    struct reply all = surveyed_routes(survey, load_balancer(inspection));
    cJSON *routes = json_list();
    json_each(route, all.body) {
        bool is_of_pair = names_group(route, members[0].arn) || names_group(route, members[1].arn);
        if (is_of_pair || json_flag(route, "IsDefault"))
            json_push(routes, route);
    }
    inspection->routes = routes;
    return all.error;
}

static cJSON *groups_with_traffic(const struct inspection *inspection)
{
    cJSON *arns = json_list();
    json_each(route, inspection->routes) {
        if (!pair_is_in_actions(&inspection->pair, route_actions(route)))
            continue;
        json_each(entry, forward_entries(route_actions(route)))
            if (json_int(entry, "Weight") > 0)
                json_push_text(arns, json_text(entry, "TargetGroupArn"));
    }
    return json_distinct(arns, "");
}

static const struct error *read_empty_groups(struct survey *survey, struct inspection *inspection)
{
    cJSON *empty = json_list();
    json_each(arn, groups_with_traffic(inspection)) {
        const struct pair_member *member = inspected_member(inspection, json_text(arn, ""));
        struct reply targets;
        if (member)
            targets = reply_of(member->targets);
        else
            targets = target_group_targets(survey->run->aws, json_text(arn, ""));
        if (targets.error)
            return targets.error;
        if (json_is_empty(targets.body))
            json_push(empty, arn);
    }
    inspection->empty_groups = empty;
    return NULL;
}

static const struct error *read_task_definition(struct survey *survey, struct inspection *inspection)
{
    const struct pair *pair = &inspection->pair;
    const char *live = text_or(pair->serving.task_definition, json_text(pair->service, "taskDefinition"));
    if (!*live)
        return NULL;
    struct reply described = task_definition_describe(survey->run->aws, live);
    inspection->task_definition = described.body;
    return described.error;
}

static const struct error *read_config(struct survey *survey, struct inspection *inspection)
{
    if (!is_on_network_load_balancer(group_production_listener(inspection->group)))
        return NULL;
    struct reply config =
        deployment_config_describe(survey->run->aws, json_text(inspection->group, "deploymentConfigName"));
    inspection->config = config.body;
    return config.error;
}

static const struct error *read_deployment(struct survey *survey, struct inspection *inspection)
{
    return inspection->controller->report_deployment(survey->run, &inspection->pair, inspection->group,
                                                     survey->is_of_one_service, &inspection->deployment);
}

static const struct error *read_shift(struct survey *survey, struct inspection *inspection)
{
    struct progress progress = inspection->controller->await_no_shift(survey->run, &inspection->pair);
    /* The service does not show a deployment that has only just begun, and a stale read may not either. */
    bool shows_one_release = json_count(service_task_sets(inspection->pair.service), "") < 2;
    inspection->is_shifting = is_waiting(progress) || (inspection->deployment.is_active && shows_one_release);
    return progress.error;
}

static cJSON *task_set_summary(const cJSON *service)
{
    cJSON *summary = json_list();
    json_each(task_set, service_task_sets(service))
        json_push(summary, json_of("id", json_text(task_set, "id"), "status", json_text(task_set, "status")));
    return summary;
}

/* A deployment that began after the service was read makes right routes look wrong. */
static const struct error *confirm_failures(struct survey *survey, struct inspection *inspection)
{
    if (inspection->is_shifting || !*findings_summary(&inspection->findings, SEVERITY_FAIL))
        return NULL;
    struct reply service = service_describe(survey->run->aws, inspection->pair.service_ref);
    if (!service.body)
        return service.error;
    if (json_alike(task_set_summary(service.body), task_set_summary(inspection->pair.service)))
        return NULL;
    inspection->is_shifting = true;
    examine(inspection);
    return NULL;
}

const struct error *inspect(struct survey *survey, const cJSON *service, struct inspection *inspection)
{
    static const struct error *(*const readers[])(struct survey *, struct inspection *) = {
        read_pair,   read_targets,    read_routes, read_empty_groups, read_task_definition,
        read_config, read_deployment, read_shift,
    };
    const cJSON *group = group_among(survey->groups, service);
    *inspection = (struct inspection){
        .controller = controller_of(service),
        .group = group,
        .pair = pair_named(surveyed_pair(service, group), service_ref_of(service)),
    };
    inspection->pair.service = service;
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        const struct error *error = readers[i](survey, inspection);
        if (error)
            return error;
    }
    examine(inspection);
    return confirm_failures(survey, inspection);
}
