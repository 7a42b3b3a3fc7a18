#include "bluegreen/deploy/deploy.h"

#include "bluegreen/capacity/borrow.h"
#include "bluegreen/capacity/give_back.h"
#include "bluegreen/deploy/abandon.h"
#include "bluegreen/deploy/checks.h"
#include "bluegreen/deploy/diagnosis.h"
#include "bluegreen/deploy/images.h"
#include "bluegreen/deploy/launch.h"
#include "bluegreen/deploy/revert.h"
#include "bluegreen/deploy/turn.h"
#include "bluegreen/deploy/watch.h"
#include "bluegreen/logins.h"
#include "bluegreen/propagation.h"
#include "phases.h"
#include "services/deployment.h"

static bool is_to_be_created(const void *subject);
static bool is_to_be_reverted(const void *subject);
static bool has_stopped_one(const void *subject);
static bool minds_live_images(const void *subject);
static bool is_watched(const void *subject);
static bool is_watched_to_its_end(const void *subject);
static bool may_have_loan(const void *subject);
static struct progress check_logins(void *subject);
static struct progress note_logins(void *subject);
static struct progress return_instances(void *subject);
static struct progress repay_after_failure(void *subject);

/*
 * Until the deployment exists, every wait starts over at the top, since anything may have changed meanwhile.
 * A failure is undone from the bottom up: the deployment is stopped and rolled back, the routes' logins are
 * checked, and the borrowed instances go back. Once the last phase is reached the release stays, whatever
 * fails.
 */
/* clang-format off */
static const struct phase deploy_phases[] = {
    {"find",              find_own_deployment, is_to_be_created,      .starts_over = true},
    {"stop-reverted",     stop_reverted,       is_to_be_reverted,     .starts_over = true},
    {"await-turn",        await_turn,          is_to_be_created,      .starts_over = true},
    {"check-logins",      check_logins,        has_stopped_one,       .starts_over = true},
    {"choose-release",    choose_release,      is_to_be_created,      .starts_over = true},
    {"check",             run_checks,          is_to_be_created,      .starts_over = true},
    {"keep-images",       keep_live_images,    minds_live_images,     .starts_over = true},
    {"secure-capacity",   secure_capacity,     is_to_be_created,      .starts_over = true, .undo = repay_after_failure},
    {"note-logins",       note_logins,         is_to_be_created,      .starts_over = true, .undo = report_lost_logins},
    {"create",            create_deployment,   is_to_be_created,      .starts_over = true, .undo = abandon_deployment},
    {"await-shift",       await_shift,         is_watched,            .starts_over = false},
    {"await-health",      await_health,        is_watched,            .starts_over = false},
    {"await-termination", await_termination,   is_watched_to_its_end, .starts_over = false},
    {"return-instances",  return_instances,    may_have_loan,         .commits = true,     .undo = repay_after_failure},
    {0},
};
/* clang-format on */
static const struct phase_table deploy_table = {"deploy", deploy_phases};

static bool is_to_be_created(const void *subject)
{
    const struct deploy *deploy = subject;
    if (deploy->spec->when == DEPLOY_NEVER || deploy->is_needless)
        return false;
    return !*deploy->watch->id;
}

static bool is_to_be_reverted(const void *subject)
{
    const struct deploy *deploy = subject;
    return deploy->spec->when == DEPLOY_TO_REVERT && is_to_be_created(deploy);
}

static bool minds_live_images(const void *subject)
{
    const struct deploy *deploy = subject;
    if (deploy->spec->when == DEPLOY_TO_REVERT || deploy->spec->live_images == IMAGES_REPLACE)
        return false;
    return is_to_be_created(deploy);
}

static bool has_stopped_one(const void *subject)
{
    const struct deploy *deploy = subject;
    return deploy->launch->has_stopped_one;
}

/* Borrowed instances can go back only when the old tasks have stopped. */
static bool is_watched_to_its_end(const void *subject)
{
    const struct deploy *deploy = subject;
    if (!*deploy->watch->id)
        return false;
    return deploy->spec->wait_for == WAIT_FOR_SUCCEEDED || capacity_is_borrowed(deploy->run);
}

static bool is_watched(const void *subject)
{
    const struct deploy *deploy = subject;
    if (deploy->spec->wait_for == WAIT_FOR_NONE)
        return is_watched_to_its_end(deploy);
    return *deploy->watch->id;
}

static bool may_have_loan(const void *subject)
{
    const struct deploy *deploy = subject;
    return capacity_may_be_owed(&deploy->spec->capacity);
}

static struct progress check_logins(void *subject)
{
    struct deploy *deploy = subject;
    struct progress progress = logins_verify(deploy->run);
    if (is_done(progress))
        deploy->launch->has_stopped_one = false;
    return progress;
}

static struct progress note_logins(void *subject)
{
    struct deploy *deploy = subject;
    return done_unless(logins_note(deploy->run, deploy->target.group));
}

static struct progress return_instances(void *subject)
{
    struct deploy *deploy = subject;
    /* The timeout is for the deployment. Giving instances back gets all the time there is. */
    run_lift_limit(deploy->run);
    return capacity_give_back(deploy->run, &deploy->spec->capacity, deploy->spec->group);
}

static struct progress repay_after_failure(void *subject)
{
    struct deploy *deploy = subject;
    /* Whoever cancelled is already running again for the same owner, and will repay the loan itself. */
    if (deploy->run->failure->kind == ERROR_CANCELLED)
        return done();
    /* The old and the new tasks both still run, and need the room. */
    if (was_left_running(deploy->run))
        return done();
    return return_instances(deploy);
}

struct progress deploy_step(struct run *run, const struct deploy_spec *spec)
{
    struct deploy deploy = deploy_begin_step(run, spec);
    if (spec->timeout_minutes > 0 && !deploy.watch->ended_wait_early)
        run_limit_minutes(run, spec->timeout_minutes);

    struct progress progress = glance_at_blocker(&deploy);
    if (is_done(progress))
        progress = phases_run(run, &deploy_table, &deploy);
    if (is_done(progress))
        run_lift_limit(run);
    return progress;
}

struct progress deploy_undo(struct run *run, const struct deploy_spec *spec)
{
    struct deploy deploy = deploy_begin_step(run, spec);
    return phases_undo(run, &deploy_table, &deploy);
}

struct progress deploy_withdraw(struct run *run, const struct deploy_spec *spec)
{
    struct deploy deploy = deploy_begin_step(run, spec);
    struct progress progress = stop_unless_traffic_moved(&deploy);
    if (is_done(progress))
        progress = check_logins(&deploy);
    if (!is_done(progress))
        return progress;
    return return_instances(&deploy);
}

const char *deploy_deployment_id(struct run *run)
{
    return watch_state(run)->id;
}

struct progress deploy_await_promotion(struct run *run, const struct pair *pair)
{
    struct watch_state *watch = watch_state(run);
    bool is_shown = !*watch->new_group || !text_equal(watch->new_group, pair->idle);
    if (is_shown && !watch->unpromoted_at)
        return done();

    /* It may have been stopped during this wait, and the service may be yet to show that too. */
    struct reply deployment = deployment_describe(run->aws, watch->id);
    if (deployment.error)
        return failed(deployment.error);
    if (deployment_has_failed(deployment.body))
        return failed(deployment_failure(deployment.body));
    if (is_shown)
        return done();
    if (may_await_change(run, &watch->unpromoted_at))
        return with_pause(again("the service to show deployment %s", watch->id), 1);
    run_warn(run,
             "The service does not show deployment %s as live, so the attributes may be another release's.",
             watch->id);
    return done();
}
