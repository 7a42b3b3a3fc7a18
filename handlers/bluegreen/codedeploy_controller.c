#include "bluegreen/codedeploy_controller.h"

#include "bluegreen/codedeploy_shift.h"
#include "bluegreen/deploy/diagnosis.h"
#include "bluegreen/group_search.h"
#include "services/deployment.h"
#include "services/routes.h"

static bool runs(const cJSON *service)
{
    return json_is(service, "deploymentController.type", "CODE_DEPLOY");
}

static cJSON *target_groups(const cJSON *service, const cJSON *group)
{
    (void)service;
    return group_target_groups(group);
}

static enum route_role role_of(const cJSON *service, const cJSON *group, const cJSON *route)
{
    (void)service;
    if (text_equal(route_listener(route), group_production_listener(group)))
        return ROUTE_PRODUCTION;
    if (text_equal(route_listener(route), group_test_listener(group)))
        return ROUTE_TEST;
    return ROUTE_NOT_SHIFTED;
}

static const char *stage_of(const cJSON *deployment, const cJSON *service)
{
    if (deployment_awaits_approval(deployment))
        return "waiting for approval";
    bool is_promoted = json_is(service_primary(service), "externalId", deployment_id(deployment));
    if (deployment_is_active(deployment) && is_promoted)
        return "its traffic has moved";
    return "";
}

static const struct error *report_deployment(struct run *run, const struct pair *pair, const cJSON *group,
                                             bool wants_diagnosis, struct deployment_report *report)
{
    *report = NO_DEPLOYMENT;
    const cJSON *deployment = group_latest_deployment(group);
    if (!deployment)
        return NULL;
    report->id = deployment_id(deployment);
    report->status = json_text(deployment, "status");
    report->stage = stage_of(deployment, pair->service);
    report->created_at = (long)json_number(deployment, "createTime");
    report->is_active = deployment_is_active(deployment);
    report->has_failed = deployment_has_failed(deployment);
    if (deployment_awaits_approval(deployment))
        report->approval = continue_deployment_command(report->id, "READY_WAIT");

    if (report->has_failed)
        report->cause = deployment_failure(deployment)->message;
    bool tasks_have_started = deployment_has_succeeded(deployment) || *report->stage;
    if (wants_diagnosis && !tasks_have_started) {
        const char *diagnosis = deployment_diagnose(run->aws, deployment, pair->service_ref, NULL);
        report->cause = text_trim(text_format("%s %s", diagnosis, report->cause));
    }
    return NULL;
}

const struct controller codedeploy_controller = {
    .name = "CodeDeploy",
    .has_deployment_group = true,
    .runs = runs,
    .target_groups = target_groups,
    .await_no_shift = codedeploy_await_no_shift,
    .role_of = role_of,
    .report_deployment = report_deployment,
};
