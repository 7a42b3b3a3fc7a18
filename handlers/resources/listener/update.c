#include "resources/listener/update.h"

#include "bluegreen/ecs_routes.h"
#include "bluegreen/traffic.h"
#include "resources/common/ownership.h"
#include "resources/listener/actions.h"
#include "resources/listener/refusals.h"
#include "services/forward.h"
#include "services/routes.h"

#define LEFT_THE_ACTIONS "The rollback left the actions, and any client secret in them, as they are."
#define LEFT_SOME_SETTINGS "The rollback left some settings as they are."
#define LEFT_THE_TAGS "The rollback left the tags as they are."

/* A secret cannot be read back, so only the old properties can tell that it has changed. */
static bool secret_may_differ(const struct job *job)
{
    const char *secret = actions_secret(job->actions);
    if (!*secret)
        return false;
    if (job->state->is_adopting)
        return true;
    return job_is_in_place(job) && !text_equal(secret, actions_secret(job_old_actions(job)));
}

static bool is_new_to_the_pair(const struct job *job)
{
    if (job->state->is_adopting)
        return true;
    return !job->req->is_rollback && !pair_includes_all(&job->pair, job_old_pair(job));
}

/* CodeDeploy may drop the idle group's entry, which is no drift. ECS cannot deploy without it. */
const struct error *route_lacks_idle_group(struct job *job, bool *answer)
{
    if (!is_new_to_the_pair(job) && !is_under_ecs_blue_green(&job->pair))
        return NULL;
    struct reply actions = job_actions_to_write(job, false);
    *answer = json_count(forward_entries(actions.body), "") >
              json_count(forward_entries(job_present_actions(job)), "");
    return actions.error;
}

static bool would_keep_wrong_weights(const struct job *job)
{
    return pair_is_in_actions(&job->pair, job->actions) &&
           weights_contradict_service(&job->pair, job_present_actions(job));
}

static struct progress overrule_weights(const struct job *job)
{
    struct progress progress =
        await_steady_weights(job->req->run, &job->pair, job_arn(job), job_present_actions(job));
    if (is_done(progress))
        run_warn(job->req->run,
                 "The %s's weights were %s, but the service's live group is %s, which now gets that traffic.",
                 job->kind->noun, forward_summary(job_present_actions(job)),
                 target_group_name(job->pair.live));
    return progress;
}

/* Done once `*actions`, which stays NULL if those in place will do, may be written. */
static struct progress prepare_actions(struct job *job, const cJSON **actions)
{
    const struct error *error = objection_to_update(job);
    bool moves_to_live = false;
    if (!error && pair_is_in_actions(&job->pair, job->actions))
        error = routes_to_empty_group(job->req->run, &job->pair, job_present_actions(job), &moves_to_live);
    bool is_needed = moves_to_live || !job_actions_are_in_place(job) || secret_may_differ(job);
    if (!error && !is_needed)
        error = route_lacks_idle_group(job, &is_needed);
    if (error || !is_needed)
        return done_unless(error);

    struct progress progress = job_await_no_shift(job);
    if (is_done(progress) && !moves_to_live && would_keep_wrong_weights(job)) {
        moves_to_live = true;
        progress = overrule_weights(job);
    }
    if (!is_done(progress))
        return progress;
    struct reply wanted = job_actions_to_write(job, moves_to_live);
    *actions = wanted.body;
    return done_unless(wanted.error);
}

static struct progress modify(const struct job *job, const cJSON *actions, const cJSON *settings)
{
    if (!actions)
        return done_unless(route_modify(job->req->aws, job_arn(job), NULL, settings));
    struct route_write write = {job_arn(job), .seen = job_present_actions(job), .actions = actions,
                                .changes = settings, .replaces_all = true};
    struct progress progress = traffic_write(job->req->run, &job->pair, write);
    if (is_done(progress) || error_has_kind(progress.error, ERROR_UNCERTAIN))
        job->state->has_written_actions = true;
    return progress;
}

static struct progress may_skip_actions(const struct job *job, struct progress progress)
{
    if (job_lacks_login(job))
        return rollback_must_finish(job->req, progress);
    return rollback_may_skip(job->req, progress, LEFT_THE_ACTIONS);
}

static struct progress write_actions_and_settings(const struct job *job, const cJSON *actions)
{
    struct request *req = job->req;
    const cJSON *settings = job->kind->changed_settings(req->properties, job->described);
    struct progress progress = modify(job, actions, settings);
    if (!actions)
        return rollback_may_skip(req, progress, LEFT_SOME_SETTINGS);
    if (json_is_empty(settings) || !rollback_is_blocked(req, progress))
        return may_skip_actions(job, progress);

    /* Either may be what AWS refuses, so a rollback puts back the one that it can. */
    progress = may_skip_actions(job, modify(job, actions, NULL));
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
    struct progress progress = may_skip_actions(job, prepare_actions(job, &actions));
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

    job->state->is_updated = true;
    if (actions)
        return look_again();
    return done();
}
