#include "bluegreen/ecs_controller.h"

#include "bluegreen/deploy/diagnosis.h"
#include "bluegreen/propagation.h"
#include "services/routes.h"
#include "services/service_deployment.h"

static bool runs(const cJSON *service)
{
    /* The controller is ECS unless the service says otherwise. */
    return text_equal(text_or(json_text(service, "deploymentController.type"), "ECS"), "ECS") &&
           json_get(service, "loadBalancers.0.advancedConfiguration");
}

static cJSON *target_groups(const cJSON *service, const cJSON *group)
{
    (void)group;
    cJSON *arns = json_list();
    json_push_text(arns, json_text(service, "loadBalancers.0.targetGroupArn"));
    json_push_text(arns, json_text(service, "loadBalancers.0.advancedConfiguration.alternateTargetGroupArn"));
    return arns;
}

/* A service may have several pairs. If the revision is in neither group of this one, its first is given. */
static const char *resolved_target_group(const cJSON *revision, const struct pair *pair)
{
    const cJSON *entries = json_get(revision, "resolvedConfiguration.loadBalancers");
    for (int i = 0; i < 2; i++)
        if (json_find(entries, "targetGroupArn", pair->members[i].arn))
            return pair->members[i].arn;
    return json_text(entries, "0.targetGroupArn");
}

static const struct error *read_serving(struct aws *aws, struct pair *pair)
{
    const cJSON *revisions = json_get(pair->service, "currentServiceRevisions");
    const char *arn = json_text(revisions, "0.arn");
    if (json_count(revisions, "") > 1) {
        struct reply deployment = service_deployment_latest(aws, pair->service);
        if (deployment.error)
            return deployment.error;
        arn = service_deployment_serving_revision(deployment.body);
    }
    if (!*arn)
        return NULL;
    struct reply revision = service_revision_describe(aws, arn);
    pair->serving = (struct serving){
        .target_group = resolved_target_group(revision.body, pair),
        .task_definition = json_text(revision.body, "taskDefinition"),
        .revision = arn,
    };
    return revision.error;
}

/* The service shows a deployment that is newer than the one which ECS's list gave. */
static bool has_unlisted_deployment(const cJSON *service, const cJSON *listed)
{
    if (!json_is(service_primary(service), "rolloutState", "IN_PROGRESS"))
        return false;
    json_each(revision, json_get(service, "currentServiceRevisions"))
        if (!service_deployment_involves(listed, json_text(revision, "arn")))
            return true;
    return false;
}

/* A pair of which only the names are known has no live group that could be out of date. */
static bool has_shifted_since_read(const struct pair *pair, const cJSON *deployment)
{
    const char *revision = service_deployment_serving_revision(deployment);
    return *revision && *pair->live && !text_equal(revision, pair->serving.revision);
}

static struct progress await_no_shift(struct run *run, const struct pair *pair)
{
    struct reply latest = service_deployment_latest(run->aws, pair->service);
    if (latest.error)
        return failed(latest.error);
    const cJSON *deployment = latest.body;
    const char *title = service_title(pair->service_ref);
    if (service_deployment_is_active(deployment) && !service_deployment_is_baking(deployment))
        return again("ECS's deployment %s of %s to finish shifting traffic",
                     service_deployment_id(deployment), title);
    if (has_unlisted_deployment(pair->service, deployment))
        return again("ECS to list the new deployment of %s", title);
    if (has_shifted_since_read(pair, deployment))
        return await_steady(run, text_format("the revisions of %s", title), json_get(deployment, "status"));
    return done();
}

static enum route_role role_of(const cJSON *service, const cJSON *group, const cJSON *route)
{
    (void)group;
    json_each(entry, json_get(service, "loadBalancers")) {
        /* ECS names a rule on an Application Load Balancer, and a listener on a Network Load Balancer. */
        const char *const *names = TEXTS(json_text(route, "RuleArn"), route_address(route));
        if (text_is_one_of(json_text(entry, "advancedConfiguration.productionListenerRule"), names))
            return ROUTE_PRODUCTION;
        if (text_is_one_of(json_text(entry, "advancedConfiguration.testListenerRule"), names))
            return ROUTE_TEST;
    }
    return ROUTE_NOT_SHIFTED;
}

/* ECS says only that tasks failed. What cannot be read is passed over. */
static const char *stopped_task(struct aws *aws, struct service_ref service, const cJSON *deployment)
{
    const char *revision_id = text_after_last(json_text(deployment, "targetServiceRevision.arn"), '/');
    const cJSON *arns = service_task_arns(aws, service, "STOPPED").body;
    const cJSON *tasks = tasks_describe(aws, service.cluster, arns).body;
    const cJSON *telling = most_telling_task(failed_tasks(tasks, text_format("ecs-svc/%s", revision_id)));
    if (!telling)
        return "";
    return failed_task_summary(telling);
}

static const struct error *report_deployment(struct run *run, const struct pair *pair, const cJSON *group,
                                             bool wants_diagnosis, struct deployment_report *report)
{
    (void)group;
    *report = NO_DEPLOYMENT;
    struct reply latest = service_deployment_latest(run->aws, pair->service);
    const cJSON *deployment = latest.body;
    if (!deployment)
        return latest.error;
    report->id = service_deployment_id(deployment);
    report->status = json_text(deployment, "status");
    report->created_at = (long)json_number(deployment, "createdAt");
    report->is_active = service_deployment_is_active(deployment);
    report->has_failed = service_deployment_has_failed(deployment);
    if (report->is_active)
        report->stage = json_text(deployment, "lifecycleStage");

    if (report->has_failed)
        report->cause =
            text_or(json_text(deployment, "rollback.reason"), json_text(deployment, "statusReason"));
    bool tasks_may_have_failed = report->has_failed || text_equal(report->stage, "SCALE_UP");
    if (wants_diagnosis && tasks_may_have_failed) {
        const char *diagnosis = stopped_task(run->aws, pair->service_ref, deployment);
        report->cause = text_trim(text_format("%s %s", diagnosis, report->cause));
    }
    return NULL;
}

const struct controller ecs_controller = {
    .name = "ECS",
    .runs = runs,
    .target_groups = target_groups,
    .read_serving = read_serving,
    .await_no_shift = await_no_shift,
    .role_of = role_of,
    .report_deployment = report_deployment,
};
