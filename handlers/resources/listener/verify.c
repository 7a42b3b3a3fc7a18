#include "resources/listener/verify.h"

#include "bluegreen/propagation.h"
#include "resources/listener/update.h"
#include "services/forward.h"

enum {
    MOST_REWRITES = 2,
    SECONDS_TO_WATCH_A_LOGIN = 2
};

/* A writer that read the route just before our write may not have written yet. */
static struct progress watch_login(struct job *job)
{
    if (!actions_have_login(job->actions))
        return done();
    if (!run_may_wait(job->req->run, &job->state->login_seen_at, SECONDS_TO_WATCH_A_LOGIN))
        return done();
    return with_pause(again("another look at the %s's login", job->kind->noun), SECONDS_TO_WATCH_A_LOGIN);
}

/* With the same types of action, AWS may only be describing some detail otherwise than it was sent. */
static struct progress stop_rewriting(const struct job *job)
{
    const char *problem =
        text_format("The %s's actions were written %d times, and still differ from the template's.",
                    job->kind->noun, MOST_REWRITES + 1);
    const cJSON *present_types = json_pluck(job_present_actions(job), "Type");
    if (json_alike(present_types, json_pluck(job->actions, "Type"))) {
        run_warn(job->req->run, "%s", problem);
        return done();
    }
    const struct error *error =
        error_new("%s Something else keeps writing them; CloudTrail shows what. They are now: %s.", problem,
                  json_join(present_types, ", "));
    if (job_lacks_login(job))
        return rollback_must_finish(job->req, failed(error));
    return failed(error);
}

struct progress verify_actions(struct job *job)
{
    struct run *run = job->req->run;
    bool lacks_idle_group = false;
    const struct error *error = route_lacks_idle_group(job, &lacks_idle_group);
    if (error)
        return failed(error);
    if (job_actions_are_in_place(job) && !lacks_idle_group)
        return watch_login(job);
    const char *what = text_format("the actions after write %ld", job->state->rewrites + 1);
    struct progress progress = await_steady(run, what, job_present_actions(job));
    if (!is_done(progress))
        return progress;
    if (job->state->rewrites == MOST_REWRITES)
        return stop_rewriting(job);

    run_note(run, "The %s's actions were written over, and are written again", job->kind->noun);
    job->state->rewrites++;
    job->state->login_seen_at = 0;
    job->state->is_updated = false;
    return look_again();
}
