#include "listener/job.h"

#include "domain/forward.h"
#include "domain/target_group.h"
#include "domain/traffic.h"

const char *job_entry_arn(const struct job *job)
{
    return json_text(job->entry, job->kind->arn_member);
}

const cJSON *job_entry_actions(const struct job *job)
{
    return json_get(job->entry, job->kind->actions_member);
}

/* Groups outside the pair may be given by name too. */
static const struct error *resolve_other_groups(struct request *req, struct job *job)
{
    cJSON *destinations = forward_entries(job->actions);
    json_each_editable(destination, destinations) {
        const char *reference = json_text(destination, "TargetGroupArn");
        if (text_starts_with(reference, "arn:") || pair_includes(&job->pair, reference))
            continue;
        struct reply group = target_group_describe(req, reference);
        if (!group.body)
            return group.error ? group.error : error_new("Target group %s does not exist.", reference);
        json_set(destination, "TargetGroupArn", json_get(group.body, "TargetGroupArn"));
        job->actions = actions_with_entries(job->actions, destinations);
    }
    return NULL;
}

struct reply job_actions(struct request *req, struct job *job, bool is_lost)
{
    bool allows_zero_weight = !is_on_network_load_balancer(job->parent);
    struct reply sticky = reply_of(NULL);
    if (allows_zero_weight && pair_is_in_actions(&job->pair, job->actions) &&
        !forward_has_group_stickiness(job->actions))
        sticky = pair_sticky_member(req, &job->pair);
    const struct error *error = sticky.error ? sticky.error : resolve_other_groups(req, job);
    if (error)
        return reply_error(error);
    struct split split =
        split_to_keep(&job->pair, job_entry_actions(job), is_lost, allows_zero_weight && !sticky.body);
    return reply_of(actions_to_write(&job->pair, job->actions, split));
}

struct progress job_await_calm(struct request *req, const struct job *job)
{
    bool touches_pair = pair_is_in_actions(&job->pair, job->actions) ||
                        pair_is_in_actions(&job->pair, job_entry_actions(job));
    return touches_pair ? traffic_await_calm(req, &job->pair) : done();
}
