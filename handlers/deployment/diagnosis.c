#include "deployment/diagnosis.h"

#include "deployment/release.h"
#include "domain/rollout.h"
#include "domain/service.h"
#include "domain/target_group.h"

enum {
    LONGEST_QUOTE = 700
};

/* What the findings are drawn from. */
struct scene {
    const cJSON *rollout;
    const cJSON *service_reference;
    const cJSON *target;
    const cJSON *green;
};

const struct error *deployment_failure(const cJSON *rollout)
{
    return error_new("Deployment %s %s (%s): %s", rollout_id(rollout),
                     json_is(rollout, "status", "Stopped") ? "was stopped" : "failed",
                     text_or(json_text(rollout, "errorInformation.code"), "no code"),
                     text_or(json_text(rollout, "errorInformation.message"), "CodeDeploy gave no reason."));
}

cJSON *failed_tasks(const cJSON *tasks, const char *task_set_id)
{
    cJSON *failures = json_list();
    json_each(task, tasks) {
        bool on_purpose = text_is_one_of(json_text(task, "stopCode"),
                                         TEXTS("UserInitiated", "SpotInterruption", "TerminationNotice")) ||
                          text_starts_with(json_text(task, "stoppedReason"), "Scaling activity initiated");
        if (json_is(task, "startedBy", task_set_id) && !on_purpose)
            json_push(failures, task);
    }
    return failures;
}

const char *failed_task_summary(const cJSON *task)
{
    struct buffer summary = {0};
    json_each(container, json_get(task, "containers")) {
        const char *reason = json_text(container, "reason");
        const char *name = json_text(container, "name");
        if (json_int(container, "exitCode") != 0 ||
            (json_get(container, "exitCode") && json_count(task, "containers") == 1))
            buffer_add_item(&summary, "; ",
                            text_format("container %s ended with exit code %ld%s%s", name,
                                        json_int(container, "exitCode"), *reason ? ", " : "", reason));
        else if (*reason)
            buffer_add_item(&summary, "; ", text_format("container %s: %s", name, reason));
    }
    buffer_add_item(&summary, "; ", text_or(json_text(task, "stoppedReason"), "ECS gave no reason"));
    return text_format("A task of %s stopped: %s.",
                       task_definition_name(json_text(task, "taskDefinitionArn")),
                       text_shorten(buffer_text(&summary), LONGEST_QUOTE));
}

static const char *failed_hook(struct request *req, const struct scene *scene)
{
    const cJSON *event = json_find(json_get(scene->target, "lifecycleEvents"), "status", "Failed");
    if (!event || !json_is(scene->rollout, "errorInformation.code", "HOOK_EXECUTION_FAILURE"))
        return "";
    const char *name = json_text(event, "lifecycleEventName");
    const char *function = text_or(json_text(event, "diagnostics.scriptName"),
                                   json_text(json_get(req->properties, "Hooks"), name));
    return text_trim(text_format("The %s hook %s failed. %s", name, function,
                                 text_shorten(json_text(event, "diagnostics.message"), LONGEST_QUOTE)));
}

static const char *stopped_task(struct request *req, const struct scene *scene)
{
    const cJSON *arns =
        scene->green ? service_task_arns(req, scene->service_reference, "STOPPED").body : NULL;
    const cJSON *tasks = tasks_describe(req, json_text(scene->service_reference, "ClusterName"), arns).body;
    const cJSON *telling = NULL;
    /* A task that is still stopping has no exit code yet. */
    json_each(task, failed_tasks(tasks, json_text(scene->green, "identifer")))
        if (!telling || json_get(task, "containers.0.exitCode"))
            telling = task;
    return telling ? failed_task_summary(telling) : "";
}

const char *deployment_placement_trouble(struct request *req, const cJSON *rollout,
                                         const cJSON *service_reference)
{
    json_each(event, json_get(service_describe(req, service_reference).body, "events"))
        if (json_number(event, "createdAt") >= json_number(rollout, "createTime") &&
            text_contains(json_text(event, "message"), "unable to"))
            return text_shorten(json_text(event, "message"), LONGEST_QUOTE);
    return "";
}

static const char *placement_event(struct request *req, const struct scene *scene)
{
    bool all_run = json_int(scene->green, "runningCount") >= json_int(scene->green, "desiredCount");
    return all_run && rollout_is_active(scene->rollout)
               ? ""
               : deployment_placement_trouble(req, scene->rollout, scene->service_reference);
}

static const char *failed_health_check(struct request *req, const struct scene *scene)
{
    const char *name = json_text(scene->green, "targetGroup.name");
    const cJSON *group = *name ? target_group_describe(req, name).body : NULL;
    const cJSON *targets = group ? target_group_targets(req, json_text(group, "TargetGroupArn")).body : NULL;
    const cJSON *unhealthy = json_find(targets, "TargetHealth.State", "unhealthy");
    return unhealthy
               ? text_format("The health check of %s fails: %s.", name, target_health_summary(unhealthy))
               : "";
}

const char *deployment_diagnose(struct request *req, const cJSON *rollout, const cJSON *service_reference)
{
    static const char *(*const sources[])(struct request *, const struct scene *) = {
        failed_hook, stopped_task, placement_event, failed_health_check};
    struct scene scene = {rollout, service_reference, rollout_target(req, rollout, service_reference).body,
                          NULL};
    scene.green = rollout_green(scene.target);

    struct buffer causes = {0};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const char *cause = sources[i](req, &scene);
        if (*cause)
            buffer_add_item(&causes, " ", cause);
    }
    return buffer_text(&causes);
}
