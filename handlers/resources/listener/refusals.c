#include "resources/listener/refusals.h"

#include "resources/listener/actions.h"
#include "resources/listener/foreign_login.h"
#include "services/forward.h"

static bool takes_login_away(const struct job *job, const char *client)
{
    const char *new_client = actions_client(job->actions);
    if (!*new_client)
        return true;
    return !text_equal(new_client, client) && *actions_secret(job->actions);
}

/* Without the old secret, a rollback would leave the route with a broken login, or with none. */
static const struct error *check_login_can_return(const struct job *job)
{
    if (job->req->is_rollback)
        return NULL;
    const char *client = actions_client(job_present_actions(job));
    if (!*client || !text_equal(client, actions_client(job_old_actions(job))))
        return NULL;
    if (*actions_secret(job_old_actions(job)) || !takes_login_away(job, client))
        return NULL;
    return error_new("This update removes or replaces the OIDC client %s, whose secret the template does not "
                     "have, so a rollback could not bring the login back. Give its ClientSecret in an update "
                     "of its own first.",
                     client);
}

static bool forwards_to(const cJSON *actions, const char *group)
{
    json_each(destination, forward_entries(actions))
        if (same_target_group(group, json_text(destination, "TargetGroupArn")))
            return true;
    return false;
}

/* A group that leaves the pair must have neither traffic to lose nor a forward that still names it. */
static const struct error *check_new_pair(const struct job *job)
{
    const cJSON *routes = json_list_of(json_with("Actions", job_present_actions(job)));
    const struct error *error = pair_check_successor(job->req->aws, &job->pair, job_old_pair(job), routes);
    if (error || job->req->is_rollback)
        return error;
    json_each(old, job_old_pair(job)) {
        const char *group = json_text(old, "");
        if (!pair_includes(&job->pair, group) && forwards_to(job->actions, group))
            return error_new("%s still forwards to %s, which this update takes out of TargetGroupArns. "
                             "Forward to a group of the new pair.",
                             job->kind->actions_member, target_group_name(group));
    }
    return NULL;
}

const struct error *objection_to_update(const struct job *job)
{
    const struct error *error = check_no_foreign_login_is_lost(job);
    if (error || !job_is_in_place(job))
        return error;
    error = check_new_pair(job);
    if (error)
        return error;
    return check_login_can_return(job);
}
