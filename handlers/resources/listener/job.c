#include "resources/listener/job.h"

#include "bluegreen/traffic.h"
#include "resources/listener/actions.h"
#include "services/forward.h"
#include "services/target_group.h"
#include "state.h"

struct job job_begin_step(struct request *req, const struct route_kind *kind)
{
    static const struct saved_field fields[] = {
        SAVED("created", struct route_state, was_created),
        SAVED("adopting", struct route_state, is_adopting),
        SAVED("updated", struct route_state, is_updated),
        SAVED("wroteActions", struct route_state, has_written_actions),
        SAVED("rewrites", struct route_state, rewrites),
        SAVED("loginSeenAt", struct route_state, login_seen_at),
        {0},
    };
    return (struct job){
        .req = req,
        .kind = kind,
        .state = run_state(req->run, (struct saved_struct){"route", sizeof(struct route_state), fields}),
        .parent = json_text(req->properties, kind->parent_member),
        .actions = json_copy(json_get(req->properties, kind->actions_member)),
    };
}

const char *job_arn(const struct job *job)
{
    return json_text(job->described, job->kind->arn_member);
}

const cJSON *job_present_actions(const struct job *job)
{
    return json_get(job->described, job->kind->actions_member);
}

bool job_actions_are_in_place(const struct job *job)
{
    return actions_alike(&job->pair, job->actions, actions_absorb(job_present_actions(job)));
}

bool job_lacks_login(const struct job *job)
{
    return actions_have_login(job->actions) && !actions_have_login(job_present_actions(job));
}

bool job_is_in_place(const struct job *job)
{
    return text_equal(job_arn(job), job->req->id);
}

const cJSON *job_old_actions(const struct job *job)
{
    return json_get(job->req->old_properties, job->kind->actions_member);
}

const cJSON *job_old_pair(const struct job *job)
{
    return json_get(job->req->old_properties, "TargetGroupArns");
}

/* Groups outside the pair may be given by name too. */
static const struct error *resolve_other_groups(struct job *job)
{
    cJSON *destinations = forward_entries(job->actions);
    json_each_editable(destination, destinations) {
        const char *reference = json_text(destination, "TargetGroupArn");
        if (text_starts_with(reference, "arn:") || pair_includes(&job->pair, reference))
            continue;
        struct reply group = target_group_describe(job->req->aws, reference);
        if (group.error)
            return group.error;
        if (!group.body)
            return error_new("Target group %s does not exist.", reference);
        json_set(destination, "TargetGroupArn", json_get(group.body, "TargetGroupArn"));
        job->actions = actions_with_entries(job->actions, destinations);
    }
    return NULL;
}

/* AWS refuses a second group beside one that is sticky, unless the action is sticky too. */
static const struct error *may_attach_idle(const struct job *job, bool *answer)
{
    *answer = !is_on_network_load_balancer(job->parent);
    if (!*answer || forward_has_group_stickiness(job->actions))
        return NULL;
    if (!pair_is_in_actions(&job->pair, job->actions))
        return NULL;
    struct reply sticky = pair_sticky_member(job->req->aws, &job->pair);
    *answer = !sticky.body;
    return sticky.error;
}

struct reply job_actions_to_write(struct job *job, bool moves_to_live)
{
    bool allows_zero_weight = false;
    const struct error *error = may_attach_idle(job, &allows_zero_weight);
    if (!error)
        error = resolve_other_groups(job);
    if (error)
        return reply_error(error);
    struct split split =
        split_to_keep(&job->pair, job_present_actions(job), moves_to_live, allows_zero_weight);
    return reply_of(actions_to_write(&job->pair, job->actions, split));
}

struct progress job_await_no_shift(const struct job *job)
{
    if (!pair_is_in_actions(&job->pair, job->actions) &&
        !pair_is_in_actions(&job->pair, job_present_actions(job)))
        return done();
    return await_no_shift(job->req->run, &job->pair);
}

struct reply route_in_slot(struct aws *aws, const struct route_kind *kind, const cJSON *properties)
{
    const char *parent = json_text(properties, kind->parent_member);
    if (!*parent || !json_get(properties, kind->slot_member))
        return reply_of(NULL);
    struct reply routes = kind->list(aws, parent);
    const char *slot = text_format("%ld", json_int(properties, kind->slot_member));
    return (struct reply){json_find(routes.body, kind->slot_member, slot), routes.error};
}
