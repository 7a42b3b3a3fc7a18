#include "commands/render.h"

#include "commands/page.h"
#include "services/arn.h"
#include "services/ecs.h"

static const char *title_of(const cJSON *report)
{
    return service_title((struct service_ref){json_text(report, "Cluster"), json_text(report, "Service")});
}

static const char *group_name(const cJSON *report, const char *member)
{
    return text_or(target_group_name(json_text(report, member)), "unknown");
}

static const char *release_name(const cJSON *report)
{
    return text_or(task_definition_name(json_text(report, "TaskDefinitionArn")), "unknown");
}

static const char *health(const cJSON *targets)
{
    long registered = json_int(targets, "Registered");
    if (registered == 0)
        return "no targets";
    if (json_int(targets, "Unchecked") == registered)
        return text_format("%ld unchecked", registered);
    return text_format("%ld of %ld healthy", json_int(targets, "Healthy"), registered);
}

static const char *age(long seconds)
{
    long minutes = seconds / 60;
    if (minutes < 1)
        return "just now";
    if (minutes < 120)
        return text_format("%s ago", text_count(minutes, "minute"));
    if (minutes / 60 < 48)
        return text_format("%ld hours ago", minutes / 60);
    return text_format("%ld days ago", minutes / 60 / 24);
}

static void add_group_row(cJSON *table, const cJSON *report, const char *side)
{
    const char *member = text_format("%sTargetGroupArn", side);
    const cJSON *targets = json_get(report, text_format("%sTargets", side));
    const char *state = health(targets);
    if (json_int(targets, "Unchecked") > 0)
        state = text_format("%s, since no listener uses the group", state);
    if (*json_text(report, member))
        table_add_row(table, side, group_name(report, member), state);
    else
        table_add_row(table, side, "unknown");
}

static void add_deployment_rows(cJSON *table, const cJSON *deployment)
{
    if (!deployment) {
        table_add_row(table, "Deployment", "none yet");
        return;
    }
    const char *state = json_text(deployment, "Status");
    if (json_get(deployment, "Stage"))
        state = text_format("%s (%s)", state, json_text(deployment, "Stage"));
    table_add_row(table, "Deployment", json_text(deployment, "Id"),
                  text_format("%s, started %s", state, age(json_int(deployment, "AgeSeconds"))));
    if (json_get(deployment, "Cause"))
        table_add_sentences(table, "Cause", json_text(deployment, "Cause"));
}

static cJSON *facts_table(const cJSON *report)
{
    cJSON *table = json_list();
    add_group_row(table, report, "Live");
    add_group_row(table, report, "Idle");
    table_add_row(table, "Release", release_name(report));
    json_each(image, json_get(report, "Images"))
        table_add_row(table, "Container", image->string, json_text(image, ""));
    if (json_get(report, "ApplicationName"))
        table_add_row(table, "Deployed by",
                      text_format("CodeDeploy application %s, group %s", json_text(report, "ApplicationName"),
                                  json_text(report, "DeploymentGroupName")));
    else
        table_add_row(table, "Deployed by", json_text(report, "Controller"));
    add_deployment_rows(table, json_get(report, "Deployment"));
    return table;
}

/* "blue 1, green 0" */
static const char *weights_in_words(const cJSON *weights)
{
    struct buffer words = {0};
    json_each(weight, weights)
        buffer_add_item(&words, ", ",
                        text_format("%s %ld", target_group_name(weight->string), json_int(weight, "")));
    return buffer_text(&words);
}

static const char *role_in_words(const cJSON *route)
{
    if (json_is(route, "Role", "Production"))
        return "production";
    if (json_is(route, "Role", "Test"))
        return "test";
    return "not shifted";
}

static cJSON *routes_table(const cJSON *report)
{
    cJSON *table = json_list();
    if (json_count(report, "Routes") == 0)
        table_add_row(table, "No route forwards to these groups.");
    else
        table_add_row(table, "Route", "Role", "Weights");
    json_each(route, json_get(report, "Routes"))
        table_add_row(table, json_text(route, "Name"), role_in_words(route),
                      weights_in_words(json_get(route, "Weights")));
    return table;
}

static void add_findings(struct page *page, const cJSON *report)
{
    cJSON *table = json_list();
    json_each(finding, json_get(report, "Findings"))
        table_add_sentences(table, verdict_cell(page, json_text(finding, "Severity")),
                            json_text(finding, "Message"));
    page_add_table(page, table);
}

static void add_repair_command(struct page *page, const cJSON *report)
{
    page_add_command(page,
                     text_format("To point the traffic at %s", group_name(report, "LiveTargetGroupArn")),
                     json_text(report, "RepairCommand"));
}

static void add_service(struct page *page, const cJSON *report)
{
    page_add_verdict(page, json_text(report, "Verdict"),
                     text_format("%s %s", title_of(report), json_text(report, "Summary")));
    page_add_table(page, facts_table(report));
    page_add_table(page, routes_table(report));
    add_findings(page, report);
    page_add_command(page, "To approve the deployment", json_text(report, "Deployment.ApproveCommand"));
    add_repair_command(page, report);
}

static long count_verdicts(const cJSON *reports, const char *verdict)
{
    long count = 0;
    json_each(report, reports)
        count += json_is(report, "Verdict", verdict);
    return count;
}

/* The reports come with the worst first. */
static void add_cluster(struct page *page, const cJSON *reports)
{
    const cJSON *worst = json_first(reports);
    if (!worst) {
        page_add_verdict(page, "OK", "No blue/green service was found in the cluster");
        return;
    }
    page_add_verdict(page, json_text(worst, "Verdict"),
                     text_format("%s has %s: %ld failing, %ld with warnings", json_text(worst, "Cluster"),
                                 text_count(json_count(reports, ""), "blue/green service"),
                                 count_verdicts(reports, "Fail"), count_verdicts(reports, "Warn")));
    cJSON *table = json_list();
    table_add_row(table, "", "Service", "Live", "Targets", "Release", "State");
    json_each(report, reports)
        table_add_row(table, verdict_cell(page, json_text(report, "Verdict")), json_text(report, "Service"),
                      group_name(report, "LiveTargetGroupArn"), health(json_get(report, "LiveTargets")),
                      release_name(report), json_text(report, "Summary"));
    page_add_table(page, table);
    if (!json_is(worst, "Verdict", "OK"))
        page_add_command(page, "To see why", json_text(worst, "StatusCommand"));
}

const char *render_status(const cJSON *report, bool in_colour)
{
    struct page page = {.in_colour = in_colour};
    if (cJSON_IsArray(report))
        add_cluster(&page, report);
    else
        add_service(&page, report);
    return buffer_text(&page.text);
}

static void add_repair_verdict(struct page *page, const cJSON *report)
{
    const char *title = title_of(report);
    const char *routes = text_count(json_count(report, "Repairs"), "route");
    const char *live = group_name(report, "LiveTargetGroupArn");
    if (json_is(report, "Outcome", "Refused"))
        page_add_labelled(page, "Fail", "REFUSED",
                          text_format("%s was left as it is. %s", title, json_text(report, "Reason")));
    else if (json_is(report, "Outcome", "Unfinished"))
        page_add_verdict(page, "Fail",
                         text_format("%s was not fully repaired. %s", title, json_text(report, "Reason")));
    else if (json_is(report, "Outcome", "Planned"))
        page_add_labelled(page, "Warn", "PLAN",
                          text_format("%s needs %s pointed at %s. Nothing was changed", title, routes, live));
    else if (json_is(report, "Outcome", "Repaired"))
        page_add_labelled(page, "OK", "REPAIRED",
                          text_format("%s had %s pointed at %s", title, routes, live));
    else
        page_add_verdict(page, json_text(report, "Verdict"),
                         text_format("%s has no route that repair can mend", title));
}

static cJSON *repairs_table(const cJSON *report)
{
    cJSON *table = json_list();
    if (json_count(report, "Repairs") > 0)
        table_add_row(table, "Route", "From", "To");
    json_each(repair, json_get(report, "Repairs")) {
        const char *wanted = weights_in_words(json_get(repair, "NewWeights"));
        if (!json_flag(repair, "IsDone") && !json_is(report, "Outcome", "Planned"))
            wanted = text_format("%s (not done)", wanted);
        table_add_row(table, json_text(repair, "Name"), weights_in_words(json_get(repair, "Weights")),
                      wanted);
    }
    return table;
}

const char *render_repair(const cJSON *report, bool in_colour)
{
    struct page page = {.in_colour = in_colour};
    add_repair_verdict(&page, report);
    page_add_table(&page, repairs_table(report));
    add_findings(&page, report);
    if (json_is(report, "Outcome", "Planned"))
        add_repair_command(&page, report);
    return buffer_text(&page.text);
}
