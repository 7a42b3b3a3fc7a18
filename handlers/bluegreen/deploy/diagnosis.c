#include "bluegreen/deploy/diagnosis.h"

#include "bluegreen/how_to.h"
#include "services/deployment.h"
#include "services/target_group.h"

enum {
    LONGEST_QUOTE = 700
};

/* What each search for a cause starts from. */
struct evidence {
    struct aws *aws;
    const cJSON *deployment;
    struct service_ref service;
    const cJSON *hooks;
    const cJSON *target;
    const cJSON *green;
};

const struct error *deployment_failure(const cJSON *deployment)
{
    const char *ending = json_is(deployment, "status", "Stopped") ? "was stopped" : "failed";
    const char *advice = "";
    if (json_is(deployment, "errorInformation.code", "ALARM_ACTIVE"))
        advice = " (If the alarm was firing already, see " HOW_TO_PASS_AN_ALARM ".)";
    return error_new("Deployment %s %s (%s): %s%s", deployment_id(deployment), ending,
                     text_or(json_text(deployment, "errorInformation.code"), "no code"),
                     text_or(json_text(deployment, "errorInformation.message"), "CodeDeploy gave no reason."),
                     advice);
}

static bool was_stopped_on_purpose(const cJSON *task)
{
    return text_is_one_of(json_text(task, "stopCode"),
                          TEXTS("UserInitiated", "SpotInterruption", "TerminationNotice")) ||
           text_starts_with(json_text(task, "stoppedReason"), "Scaling activity initiated");
}

cJSON *failed_tasks(const cJSON *tasks, const char *task_set_id)
{
    cJSON *failures = json_list();
    json_each(task, tasks)
        if (json_is(task, "startedBy", task_set_id) && !was_stopped_on_purpose(task))
            json_push(failures, task);
    return failures;
}

const cJSON *most_telling_task(const cJSON *failures)
{
    const cJSON *telling = NULL;
    /* A task that is still stopping has no exit code yet. */
    json_each(task, failures)
        if (!telling || json_get(task, "containers.0.exitCode"))
            telling = task;
    return telling;
}

/* An exit code of 0 is news only when the task has no other container. */
static bool has_telling_exit_code(const cJSON *task, const cJSON *container)
{
    if (!json_get(container, "exitCode"))
        return false;
    return json_int(container, "exitCode") != 0 || json_count(task, "containers") == 1;
}

const char *failed_task_summary(const cJSON *task)
{
    struct buffer summary = {0};
    json_each(container, json_get(task, "containers")) {
        const char *name = json_text(container, "name");
        const char *reason = json_text(container, "reason");
        if (has_telling_exit_code(task, container)) {
            buffer_add_item(
                &summary, "; ",
                text_format("container %s ended with exit code %ld", name, json_int(container, "exitCode")));
            if (*reason)
                buffer_add_item(&summary, ", ", reason);
        } else if (*reason) {
            buffer_add_item(&summary, "; ", text_format("container %s: %s", name, reason));
        }
    }
    buffer_add_item(&summary, "; ", text_or(json_text(task, "stoppedReason"), "ECS gave no reason"));
    return text_format("A task of %s stopped: %s.",
                       task_definition_name(json_text(task, "taskDefinitionArn")),
                       text_shorten(buffer_text(&summary), LONGEST_QUOTE));
}

static const char *failed_hook(const struct evidence *evidence)
{
    const cJSON *event = json_find(json_get(evidence->target, "lifecycleEvents"), "status", "Failed");
    if (!event || !json_is(evidence->deployment, "errorInformation.code", "HOOK_EXECUTION_FAILURE"))
        return "";
    const char *name = json_text(event, "lifecycleEventName");
    const char *function =
        text_or(json_text(event, "diagnostics.scriptName"), json_text(evidence->hooks, name));
    return text_trim(text_format("The %s hook %s failed. %s", name, function,
                                 text_shorten(json_text(event, "diagnostics.message"), LONGEST_QUOTE)));
}

static const char *stopped_task(const struct evidence *evidence)
{
    if (!evidence->green)
        return "";
    const cJSON *arns = service_task_arns(evidence->aws, evidence->service, "STOPPED").body;
    const cJSON *tasks = tasks_describe(evidence->aws, evidence->service.cluster, arns).body;
    const cJSON *telling = most_telling_task(failed_tasks(tasks, json_text(evidence->green, "identifer")));
    if (!telling)
        return "";
    return failed_task_summary(telling);
}

const char *placement_trouble(struct aws *aws, const cJSON *deployment, struct service_ref service)
{
    json_each(event, json_get(service_describe(aws, service).body, "events"))
        if (json_number(event, "createdAt") >= json_number(deployment, "createTime") &&
            text_contains(json_text(event, "message"), "unable to"))
            return text_shorten(json_text(event, "message"), LONGEST_QUOTE);
    return "";
}

static const char *placement_event(const struct evidence *evidence)
{
    bool all_run = json_int(evidence->green, "runningCount") >= json_int(evidence->green, "desiredCount");
    if (all_run && deployment_is_active(evidence->deployment))
        return "";
    return placement_trouble(evidence->aws, evidence->deployment, evidence->service);
}

static const char *failed_health_check(const struct evidence *evidence)
{
    const char *name = json_text(evidence->green, "targetGroup.name");
    const cJSON *group = target_group_describe(evidence->aws, name).body;
    if (!group)
        return "";
    const cJSON *targets = target_group_targets(evidence->aws, json_text(group, "TargetGroupArn")).body;
    const cJSON *unhealthy = json_find(targets, "TargetHealth.State", "unhealthy");
    if (!unhealthy)
        return "";
    return text_format("The health check of %s fails: %s.", name, target_health_summary(unhealthy));
}

const char *deployment_diagnose(struct aws *aws, const cJSON *deployment, struct service_ref service,
                                const cJSON *hooks)
{
    static const char *(*const searches[])(const struct evidence *) = {failed_hook, stopped_task,
                                                                       placement_event, failed_health_check};
    const cJSON *target = deployment_target(aws, deployment, service).body;
    struct evidence evidence = {aws, deployment, service, hooks, target, green_task_set(target)};

    struct buffer causes = {0};
    for (size_t i = 0; i < COUNT_OF(searches); i++) {
        const char *cause = searches[i](&evidence);
        if (*cause)
            buffer_add_item(&causes, " ", cause);
    }
    return buffer_text(&causes);
}
