#include "resources/service/creation.h"

#include "resources/common/ownership.h"
#include "resources/service/replacement.h"
#include "resources/service/settings.h"
#include "resources/service/starting_group.h"
#include "services/service_writes.h"
#include "services/target_group.h"

enum {
    SECONDS_FOR_A_REFUSAL_TO_PASS = 60,
    SECONDS_TO_CONFIRM_A_REFUSAL = 5,
};

static struct reply creation_input(struct service_job *job, const cJSON *target_group)
{
    struct request *req = job->req;
    /* CreateService would refuse a missing one without naming it. */
    struct reply definition =
        task_definition_describe(req->aws, json_text(req->properties, "TaskDefinition"));
    const char *task_definition = task_definition_name(json_text(definition.body, "taskDefinitionArn"));
    const struct error *error = definition.error;
    if (!error && is_replacement(job))
        error = replacement_keep_images(req, &task_definition);
    if (error)
        return reply_error(error);

    cJSON *input = service_creation_input(req->properties);
    json_set_text(input, "taskDefinition", task_definition);
    json_set(json_edit(input, "loadBalancers.0"), "targetGroupArn", json_get(target_group, "TargetGroupArn"));
    json_set(input, "tags", tags_to_ecs_list(ownership_tags(req, NULL)));
    json_set_text(input, "clientToken",
                  text_digest(text_format("%s %s %s", req->owner, req->request_id, req->operation), 32));
    return reply_of(input);
}

/* ECS takes only a group that a listener uses, and a new listener shows there a little late. */
static struct progress await_load_balancer(struct service_job *job, const struct error *error)
{
    if (run_may_wait(job->req->run, &job->state->refused_at, SECONDS_FOR_A_REFUSAL_TO_PASS))
        return again("the target group to list its load balancer");
    return failed(
        error_explain(error, "Give the service a DependsOn on the listener or rule of its target group."));
}

static struct progress after_refusal(struct service_job *job, const struct error *error)
{
    if (text_contains(error->message, "still Draining"))
        return again("the earlier service %s to finish draining", service_title(job->ref));
    if (text_contains(error->message, "does not have an associated load balancer"))
        return await_load_balancer(job, error);
    if (error_has_code(error, "ClusterNotFoundException"))
        return failed(error_explain(error, "Cluster %s does not exist. Correct Cluster.", job->ref.cluster));
    /* The name is taken, perhaps by a duplicate of this request, and the next look will show by what. */
    if (text_contains(error->message, "not idempotent") &&
        run_may_wait(job->req->run, &job->state->refused_at, SECONDS_FOR_A_REFUSAL_TO_PASS))
        return again("service %s to be listed", service_title(job->ref));
    return failed(error);
}

/* The tasks that are in the way may be those of a service that this request, or its duplicate, has just made.
 */
static struct progress confirm_refusal(struct service_job *job, const struct error *error)
{
    if (error->kind == ERROR_FINAL &&
        run_may_wait(job->req->run, &job->state->misplaced_at, SECONDS_TO_CONFIRM_A_REFUSAL))
        return again("service %s, in case it has just been made", service_title(job->ref));
    return failed(error);
}

struct progress create_service(void *subject)
{
    struct service_job *job = subject;
    struct request *req = job->req;
    if (job->state->arrival == ARRIVAL_CREATED)
        return again("service %s to be listed", service_title(job->ref));
    if (req->is_rollback)
        return failed(error_new("Service %s is gone.", service_title(job->ref)));

    const char *reference = json_text(req->properties, "LoadBalancers.0.TargetGroupArn");
    struct reply target_group = target_group_describe(req->aws, reference);
    if (target_group.error)
        return failed(target_group.error);
    if (!target_group.body)
        return failed(error_new("Target group %s does not exist. Correct LoadBalancers.", reference));
    if (json_count(target_group.body, "LoadBalancerArns") == 0)
        return await_load_balancer(job, error_new("Target group %s is on no load balancer.", reference));

    const struct error *error = check_starting_group(job, target_group.body);
    if (error)
        return confirm_refusal(job, error);

    if (is_replacement(job)) {
        struct progress progress = replacement_await_live_release(req);
        if (!is_done(progress))
            return progress;
    }

    struct reply input = creation_input(job, target_group.body);
    if (input.error)
        return failed(input.error);
    job->state->has_sent_creation = true;
    struct reply created = ecs_write(req->aws, "CreateService", input.body);
    if (created.error)
        return after_refusal(job, created.error);
    job->state->arrival = ARRIVAL_CREATED;
    return look_again();
}
