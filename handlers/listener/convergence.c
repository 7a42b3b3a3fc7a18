#include "listener/convergence.h"

#include "domain/forward.h"
#include "domain/traffic.h"

#define THE_ACTIONS "the actions, and any client secret in them,"
#define SOME_SETTINGS "some settings"

static bool keeps_id(const struct request *req, const struct job *job)
{
    return text_equal(job_entry_arn(job), req->id);
}

bool actions_are_in_place(const struct job *job)
{
    return actions_alike(&job->pair, job->actions, actions_absorb(job_entry_actions(job)));
}

/* A secret cannot be read back, so only the old properties can tell that it has changed. */
static bool secret_may_differ(const struct request *req, const struct job *job)
{
    const char *secret = actions_secret(job->actions);
    const char *old_secret = actions_secret(json_get(req->old_properties, job->kind->actions_member));
    return *secret &&
           (json_flag(req->state, ADOPTING) || (keeps_id(req, job) && !text_equal(secret, old_secret)));
}

static bool is_new_to_the_pair(const struct request *req, const struct job *job)
{
    json_each(old, json_get(req->old_properties, "TargetGroupArns"))
        if (!req->is_rollback && !pair_includes(&job->pair, json_text(old, "")))
            return true;
    return json_flag(req->state, ADOPTING);
}

/* The actions to write, or NULL when those in place will do. */
static struct reply actions_needed(struct request *req, struct job *job)
{
    const cJSON *current = job_entry_actions(job);
    bool lost = false;
    const struct error *error = pair_is_in_actions(&job->pair, job->actions)
                                    ? traffic_is_lost(req, &job->pair, current, &lost)
                                    : NULL;
    if (error)
        return reply_error(error);
    if (lost || !actions_are_in_place(job) || secret_may_differ(req, job))
        return job_actions(req, job, lost);

    /* CodeDeploy may drop the idle group's entry, which is no drift. Only a new pair is attached. */
    struct reply actions = is_new_to_the_pair(req, job) ? job_actions(req, job, false) : reply_of(NULL);
    bool attaches = json_count(forward_entries(actions.body), "") > json_count(forward_entries(current), "");
    return attaches ? actions : reply_error(actions.error);
}

/* A rollback goes on past a part that it cannot put back. */
static struct progress unless_excused(struct request *req, const char *part, struct progress progress)
{
    const char *consequence = text_format("The rollback left %s as they are.", part);
    return request_excuse_rollback(req, progress, consequence) ? done() : progress;
}

static struct progress modify(struct request *req, const struct job *job, const cJSON *actions,
                              const cJSON *settings)
{
    return done_unless(traffic_write(req, &job->pair, job_entry_arn(job), actions, settings));
}

static struct progress write_settings(struct request *req, const struct job *job, const cJSON *actions)
{
    const cJSON *settings = job->kind->changed_settings(req->properties, job->entry);
    struct progress progress = modify(req, job, actions, settings);
    if (actions && !json_is_empty(settings) && request_rollback_obstacle(req, progress)) {
        progress = unless_excused(req, THE_ACTIONS, modify(req, job, actions, NULL));
        return is_done(progress) ? unless_excused(req, SOME_SETTINGS, modify(req, job, NULL, settings))
                                 : progress;
    }
    return unless_excused(req, actions ? THE_ACTIONS : SOME_SETTINGS, progress);
}

static struct progress write_changes(struct request *req, const struct job *job, const cJSON *tags,
                                     const cJSON *actions)
{
    const struct error *error = tags_write(req, job_entry_arn(job), tags, ownership_tags(req, tags));
    struct progress progress = unless_excused(req, "the tags", done_unless(error));
    if (is_done(progress) && job->kind->update_first)
        progress = unless_excused(req, SOME_SETTINGS, done_unless(job->kind->update_first(req, job->entry)));
    if (is_done(progress))
        progress = write_settings(req, job, actions);
    if (is_done(progress) && job->kind->update_last)
        progress = unless_excused(req, SOME_SETTINGS, done_unless(job->kind->update_last(req, job->entry)));
    /* Once: should AWS describe something otherwise than it was sent, comparing again would never end. */
    json_set_flag(req->state, CONVERGED, is_done(progress));
    return is_done(progress) && actions ? look_again() : progress;
}

/* Without the old secret, a rollback would leave the route with a broken login, or with none. */
static const struct error *check_login_can_return(const struct request *req, const struct job *job)
{
    const cJSON *old = json_get(req->old_properties, job->kind->actions_member);
    const char *client = actions_client(job_entry_actions(job));
    bool is_replaced = !text_equal(actions_client(job->actions), client) &&
                       (!*actions_client(job->actions) || *actions_secret(job->actions));
    if (req->is_rollback || !keeps_id(req, job) || !*client || !text_equal(client, actions_client(old)) ||
        *actions_secret(old) || !is_replaced)
        return NULL;
    return error_new("This update removes or replaces the OIDC client %s, whose secret the template does not "
                     "have, so a rollback could not bring the login back. Give its ClientSecret in an update "
                     "of its own first.",
                     client);
}

/* A group that leaves the pair must have neither traffic to lose nor a forward that still names it. */
static const struct error *check_new_pair(struct request *req, const struct job *job)
{
    const cJSON *old_pair = keeps_id(req, job) ? json_get(req->old_properties, "TargetGroupArns") : NULL;
    const struct error *error = pair_check_successor(
        req, &job->pair, old_pair, json_list_of(json_with("Actions", job_entry_actions(job))));
    if (error || req->is_rollback)
        return error;
    json_each(old, old_pair)
        json_each(destination, forward_entries(job->actions))
            if (!pair_includes(&job->pair, json_text(old, "")) &&
                same_target_group(json_text(old, ""), json_text(destination, "TargetGroupArn")))
                return error_new("%s still forwards to %s, which this update takes out of TargetGroupArns. "
                                 "Forward to a group of the new pair.",
                                 job->kind->actions_member, target_group_name(json_text(old, "")));
    return NULL;
}

struct progress converge_entry(struct request *req, struct job *job, const cJSON *tags)
{
    const struct error *error = check_new_pair(req, job);
    if (!error)
        error = check_login_can_return(req, job);
    struct reply actions = error ? reply_error(error) : actions_needed(req, job);
    struct progress ready = actions.body ? job_await_calm(req, job) : done_unless(actions.error);
    struct progress progress = unless_excused(req, THE_ACTIONS, ready);
    return is_done(progress) ? write_changes(req, job, tags, is_done(ready) ? actions.body : NULL) : progress;
}
