#include "commands/report.h"

#include <string.h>
#include <time.h>

#include "commands/examine.h"
#include "commands/plan.h"
#include "services/deployment_group.h"
#include "services/forward.h"
#include "services/routes.h"

/* As a shell would have to be given it. */
static const char *quoted(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@";
    if (!word[strspn(word, plain)])
        return word;
    struct buffer inside = {0};
    for (; *word; word++) {
        if (*word == '\'')
            buffer_add(&inside, "'\\''");
        else
            buffer_add_bytes(&inside, word, 1);
    }
    return text_format("'%s'", buffer_text(&inside));
}

/* What makes a pasted command reach the same account and region as this one did. */
static const char *account_options(const struct command_request *request)
{
    if (*request->profile)
        return text_format("--region %s --profile %s", request->region, quoted(request->profile));
    return text_format("--region %s", request->region);
}

static const char *command_line(const struct command_request *request, const char *command,
                                struct service_ref service)
{
    const char *line = text_format("%s %s --cluster %s --service %s", quoted(request->program), command,
                                   quoted(service.cluster), quoted(service.name));
    if (*request->application)
        line = text_format("%s --application %s", line, quoted(request->application));
    return text_format("%s %s", line, account_options(request));
}

static long count_findings(const struct inspection *inspection, enum severity severity)
{
    long count = 0;
    findings_each(finding, &inspection->findings)
        count += finding->severity == severity;
    return count;
}

static long count_resources_with(const struct inspection *inspection, const char *code)
{
    cJSON *resources = json_list();
    findings_each(finding, &inspection->findings)
        if (text_equal(finding->code, code))
            json_push_text(resources, finding->resource);
    return json_count(json_distinct(resources, ""), "");
}

static const char *verdict(const struct inspection *inspection)
{
    if (count_findings(inspection, SEVERITY_FAIL) > 0)
        return "Fail";
    if (count_findings(inspection, SEVERITY_WARN) > 0)
        return "Warn";
    return "OK";
}

/* The most important thing to say, to follow the service's name. */
static const char *condition(const struct inspection *inspection)
{
    long to_empty = count_resources_with(inspection, FINDING_ROUTE_TO_EMPTY_GROUP);
    if (to_empty > 0)
        return text_format("sends traffic to an empty target group on %s", text_count(to_empty, "route"));
    if (count_resources_with(inspection, FINDING_LIVE_GROUP_UNHEALTHY) > 0)
        return "has no healthy target";
    if (count_findings(inspection, SEVERITY_FAIL) > 0)
        return "would fail its next deployment";
    if (inspection->deployment.is_active)
        return "is being deployed";
    if (json_int(inspection->pair.service, "desiredCount") == 0)
        return "is scaled to zero";
    if (inspection->deployment.has_failed)
        return "is serving, but its last deployment failed";
    long warnings = count_findings(inspection, SEVERITY_WARN);
    if (warnings > 0)
        return text_format("is serving, with %s", text_count(warnings, "warning"));
    return "is serving";
}

static cJSON *targets_report(const struct inspection *inspection, const char *group_arn)
{
    struct target_counts counts = inspected_targets(inspection, group_arn);
    cJSON *report = json_object();
    json_set_int(report, "Registered", counts.registered);
    json_set_int(report, "Healthy", counts.healthy);
    json_set_int(report, "Unchecked", counts.unchecked);
    return report;
}

static cJSON *images_report(const cJSON *task_definition)
{
    cJSON *images = json_object();
    json_each(container, json_get(task_definition, "containerDefinitions"))
        json_set_text(images, json_text(container, "name"), json_text(container, "image"));
    return images;
}

static const char *utc_time(time_t seconds)
{
    struct tm utc;
    char text[32];
    if (!gmtime_r(&seconds, &utc))
        return "";
    return text_slice(text, strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &utc));
}

static cJSON *deployment_report(const struct command_request *request,
                                const struct deployment_report *deployment)
{
    if (!text_or(deployment->id, NULL))
        return cJSON_CreateNull();
    cJSON *report = json_of("Id", deployment->id, "Status", deployment->status, "CreatedAt",
                            utc_time(deployment->created_at));
    json_set_int(report, "AgeSeconds", run_now(request->run) - deployment->created_at);
    json_set_text(report, "Stage", text_or(deployment->stage, NULL));
    json_set_text(report, "Cause", text_or(deployment->cause, NULL));
    if (text_or(deployment->approval, NULL))
        json_set_text(report, "ApproveCommand",
                      text_format("%s %s", deployment->approval, account_options(request)));
    return report;
}

cJSON *weights_report(const cJSON *actions)
{
    cJSON *weights = json_object();
    json_each(entry, forward_entries(actions))
        json_set_int(weights, json_text(entry, "TargetGroupArn"), json_int(entry, "Weight"));
    return weights;
}

cJSON *route_report(const struct inspection *inspection, const cJSON *route)
{
    static const char *const roles[] = {
        [ROUTE_PRODUCTION] = "Production", [ROUTE_TEST] = "Test", [ROUTE_NOT_SHIFTED] = "NotShifted"};
    const char *listener = text_or(json_text(route, LISTENER_TITLE), arn_resource(route_listener(route)));
    const char *name = text_format("%s rule %s", listener, json_text(route, "Priority"));
    if (json_flag(route, "IsDefault"))
        name = text_format("%s default", listener);
    cJSON *report =
        json_of("Arn", route_address(route), "Name", name, "Role", roles[inspected_role(inspection, route)]);
    json_set(report, "Weights", weights_report(route_actions(route)));
    return report;
}

static cJSON *routes_report(const struct inspection *inspection)
{
    cJSON *routes = json_list();
    json_each(route, inspection->routes)
        if (pair_is_in_actions(&inspection->pair, route_actions(route)))
            json_push(routes, route_report(inspection, route));
    return routes;
}

static void add_findings(cJSON *list, const struct findings *findings, enum severity severity,
                         const char *name)
{
    findings_each(finding, findings)
        if (finding->severity == severity)
            json_push(list, json_of("Code", finding->code, "Severity", name, "Resource", finding->resource,
                                    "Message", finding_message(finding)));
}

cJSON *service_report(const struct command_request *request, const struct inspection *inspection)
{
    const struct pair *pair = &inspection->pair;
    struct service_ref service = pair->service_ref;
    cJSON *report =
        json_of("Service", service.name, "Cluster", service.cluster, "Verdict", verdict(inspection),
                "Summary", condition(inspection), "Controller", inspection->controller->name);
    if (inspection->group) {
        json_set_text(report, "ApplicationName", group_ref_of(inspection->group).application);
        json_set_text(report, "DeploymentGroupName", group_ref_of(inspection->group).name);
    }
    json_set_text(report, "LiveTargetGroupArn", pair->live);
    json_set(report, "LiveTargets", targets_report(inspection, pair->live));
    json_set_text(report, "IdleTargetGroupArn", pair->idle);
    json_set(report, "IdleTargets", targets_report(inspection, pair->idle));
    json_set_text(report, "TaskDefinitionArn", json_text(inspection->task_definition, "taskDefinitionArn"));
    json_set(report, "Images", images_report(inspection->task_definition));
    json_set(report, "Deployment", deployment_report(request, &inspection->deployment));
    json_set_flag(report, "IsShifting", inspection->is_shifting);
    json_set(report, "Routes", routes_report(inspection));

    cJSON *findings = json_edit_list(report, "Findings");
    add_findings(findings, &inspection->findings, SEVERITY_FAIL, "Fail");
    add_findings(findings, &inspection->findings, SEVERITY_WARN, "Warn");
    json_set_text(report, "StatusCommand", command_line(request, "status", service));
    if (!repair_refusal(inspection, false) && !json_is_empty(routes_to_repair(inspection)))
        json_set_text(report, "RepairCommand",
                      text_format("%s --yes", command_line(request, "repair", service)));
    return report;
}

bool report_fails(const cJSON *report)
{
    return json_is(report, "Verdict", "Fail");
}
