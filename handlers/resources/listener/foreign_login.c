#include "resources/listener/foreign_login.h"

#include "resources/listener/actions.h"
#include "services/forward.h"

static bool old_template_has_login(const struct job *job)
{
    return job_is_in_place(job) && actions_have_login(job_old_actions(job));
}

/* On a route with a foreign login any other update was refused, and its rollback must leave the actions
 * alone. */
static bool reverted_update_could_write(const struct job *job)
{
    return old_template_has_login(job) && !job->req->old_were_invalid;
}

/* The update may have failed before it wrote, and without a secret it can only have kept an OIDC login. */
static bool reverted_update_wrote_login(const struct job *job)
{
    const cJSON *given = job_old_actions(job);
    if (!reverted_update_could_write(job))
        return false;
    if (*actions_client(given) && !*actions_secret(given))
        return false;
    return actions_have_same_login(given, actions_absorb(job_present_actions(job)));
}

static bool login_came_from_template(const struct job *job)
{
    if (job->req->is_rollback)
        return reverted_update_wrote_login(job);
    return old_template_has_login(job);
}

static bool would_lose_foreign_login(const struct job *job)
{
    if (!actions_have_login(job_present_actions(job)) || actions_have_login(job->actions))
        return false;
    return !login_came_from_template(job);
}

const struct error *check_no_foreign_login_is_lost(const struct job *job)
{
    if (!would_lose_foreign_login(job))
        return NULL;
    return error_new(
        "The %s has a login that the template does not, and writing %s would remove it. Add the "
        "login to %s in an update of its own, without a ClientSecret, or remove it by hand first.",
        job->kind->noun, job->kind->actions_member, job->kind->actions_member);
}

void keep_foreign_login(struct job *job)
{
    if (!job->req->is_rollback || !reverted_update_could_write(job))
        return;
    if (!would_lose_foreign_login(job))
        return;
    cJSON *actions = json_list_of(login_action(actions_absorb(job_present_actions(job))));
    json_push_all(actions, job->actions);
    json_each_editable(action, actions)
        json_set(action, "Order", NULL);
    job->actions = actions;
    run_warn(job->req->run, "The rollback kept a login that the template does not have.");
}
