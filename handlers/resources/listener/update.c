#include "resources/listener/update.h"

#include "bluegreen/ecs_routes.h"
#include "bluegreen/traffic.h"
#include "resources/common/ownership.h"
#include "resources/listener/actions.h"
#include "services/forward.h"
#include "services/routes.h"

#define LEFT_THE_ACTIONS "The rollback left the actions, and any client secret in them, as they are."
#define LEFT_SOME_SETTINGS "The rollback left some settings as they are."
#define LEFT_THE_TAGS "The rollback left the tags as they are."

/* The old properties describe this very route, and not one that it replaces. */
static bool is_update_in_place(const struct job *job)
{
    return text_equal(job_arn(job), job->req->id);
}

static const cJSON *old_actions(const struct job *job)
{
    return json_get(job->req->old_properties, job->kind->actions_member);
}

static const cJSON *old_pair(const struct job *job)
{
    return json_get(job->req->old_properties, "TargetGroupArns");
}

bool actions_are_in_place(const struct job *job)
{
    return actions_alike(&job->pair, job->actions, actions_absorb(job_present_actions(job)));
}

/* A secret cannot be read back, so only the old properties can tell that it has changed. */
static bool secret_may_differ(const struct job *job)
{
    const char *secret = actions_secret(job->actions);
    if (!*secret)
        return false;
    if (job->state->is_adopting)
        return true;
    return is_update_in_place(job) && !text_equal(secret, actions_secret(old_actions(job)));
}

static bool is_new_to_the_pair(const struct job *job)
{
    if (job->state->is_adopting)
        return true;
    return !job->req->is_rollback && !pair_includes_all(&job->pair, old_pair(job));
}

/* The actions to write, or NULL when those in place will do. */
static struct reply actions_needed(struct job *job)
{
    const cJSON *present = job_present_actions(job);
    bool is_on_empty_group = false;
    if (pair_is_in_actions(&job->pair, job->actions)) {
        const struct error *error =
            routes_to_empty_group(job->req->run, &job->pair, present, &is_on_empty_group);
        if (error)
            return reply_error(error);
    }
    bool has_changed = !actions_are_in_place(job) || secret_may_differ(job);
    if (is_on_empty_group || has_changed)
        return job_actions_to_write(job, is_on_empty_group);

    /* CodeDeploy may drop the idle group's entry, which is no drift. ECS cannot deploy without it. */
    if (!is_new_to_the_pair(job) && !is_under_ecs_blue_green(&job->pair))
        return reply_of(NULL);
    struct reply actions = job_actions_to_write(job, false);
    if (json_count(forward_entries(actions.body), "") > json_count(forward_entries(present), ""))
        return actions;
    return reply_error(actions.error);
}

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
    if (job->req->is_rollback || !is_update_in_place(job))
        return NULL;
    const char *client = actions_client(job_present_actions(job));
    if (!*client || !text_equal(client, actions_client(old_actions(job))))
        return NULL;
    if (*actions_secret(old_actions(job)) || !takes_login_away(job, client))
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
    if (!is_update_in_place(job))
        return NULL;
    const cJSON *routes = json_list_of(json_with("Actions", job_present_actions(job)));
    const struct error *error = pair_check_successor(job->req->aws, &job->pair, old_pair(job), routes);
    if (error || job->req->is_rollback)
        return error;
    json_each(old, old_pair(job)) {
        const char *group = json_text(old, "");
        if (!pair_includes(&job->pair, group) && forwards_to(job->actions, group))
            return error_new("%s still forwards to %s, which this update takes out of TargetGroupArns. "
                             "Forward to a group of the new pair.",
                             job->kind->actions_member, target_group_name(group));
    }
    return NULL;
}

/* Done once `*actions`, which stays NULL if none are needed, may be written. */
static struct progress prepare_actions(struct job *job, const cJSON **actions)
{
    const struct error *error = check_new_pair(job);
    if (!error)
        error = check_login_can_return(job);
    if (error)
        return failed(error);
    struct reply needed = actions_needed(job);
    if (!needed.body)
        return done_unless(needed.error);
    struct progress progress = job_await_no_shift(job);
    if (is_done(progress))
        *actions = needed.body;
    return progress;
}

static struct progress modify(const struct job *job, const cJSON *actions, const cJSON *settings)
{
    if (!actions)
        return done_unless(route_modify(job->req->aws, job_arn(job), NULL, settings));
    struct route_write write = {job_arn(job), .seen = job_present_actions(job), .actions = actions,
                                .changes = settings, .replaces_all = true};
    return traffic_write(job->req->run, &job->pair, write);
}

static struct progress write_actions_and_settings(const struct job *job, const cJSON *actions)
{
    struct request *req = job->req;
    const cJSON *settings = job->kind->changed_settings(req->properties, job->described);
    struct progress progress = modify(job, actions, settings);
    if (!actions)
        return rollback_may_skip(req, progress, LEFT_SOME_SETTINGS);
    if (json_is_empty(settings) || !rollback_is_blocked(req, progress))
        return rollback_may_skip(req, progress, LEFT_THE_ACTIONS);

    /* Either may be what AWS refuses, so a rollback puts back the one that it can. */
    progress = rollback_may_skip(req, modify(job, actions, NULL), LEFT_THE_ACTIONS);
    if (!is_done(progress))
        return progress;
    return rollback_may_skip(req, modify(job, NULL, settings), LEFT_SOME_SETTINGS);
}

/* A rollback goes on past each part that it cannot put back. */
struct progress route_update(struct job *job, const cJSON *tags)
{
    struct request *req = job->req;
    const struct route_kind *kind = job->kind;
    const cJSON *actions = NULL;
    struct progress progress = rollback_may_skip(req, prepare_actions(job, &actions), LEFT_THE_ACTIONS);
    if (!is_done(progress))
        return progress;

    const struct error *error = tags_write(req->aws, job_arn(job), tags, ownership_tags(req, tags));
    progress = rollback_may_skip(req, done_unless(error), LEFT_THE_TAGS);
    if (is_done(progress) && kind->update_first)
        progress =
            rollback_may_skip(req, done_unless(kind->update_first(req, job->described)), LEFT_SOME_SETTINGS);
    if (is_done(progress))
        progress = write_actions_and_settings(job, actions);
    if (is_done(progress) && kind->update_last)
        progress =
            rollback_may_skip(req, done_unless(kind->update_last(req, job->described)), LEFT_SOME_SETTINGS);
    if (!is_done(progress))
        return progress;

    /* Should AWS describe something otherwise than it was sent, comparing again would never end. */
    job->state->is_updated = true;
    if (actions)
        return look_again();
    return done();
}
