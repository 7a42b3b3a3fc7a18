#include "bluegreen/deploy/checks.h"

#include "bluegreen/capacity/borrow.h"
#include "bluegreen/preflight.h"
#include "bluegreen/propagation.h"
#include "services/deployment.h"

/* `who_waits` names what has to sit out the termination wait, or is NULL. */
static const struct error *check_time(const struct deploy *deploy, const cJSON *config, const char *who_waits)
{
    long seconds_left = run_seconds_left(deploy->run);
    long shifting = deployment_config_shift_minutes(config);
    long terminating = who_waits ? group_termination_minutes(deploy->target.group) : 0;
    if (shifting + terminating == 0 || 60 * (shifting + terminating) < seconds_left)
        return NULL;

    const char *needs = text_format("shifting traffic takes %s", text_count(shifting, "minute"));
    if (terminating > 0)
        needs = text_format("%s and the termination wait %s, which %s waits for", needs,
                            text_count(terminating, "minute"), who_waits);
    return error_new("The deployment cannot finish in the %s left, so it was not started: %s. Shorten that, "
                     "or raise TimeoutMinutes (at most 55), ServiceTimeout or the provider's timeout.",
                     text_count(seconds_left / 60, "minute"), needs);
}

static struct reply read_config(struct deploy *deploy)
{
    struct reply config = deployment_config_describe(deploy->run->aws, deploy_config_name(deploy));
    config.error = downgrade_denial_to_warning(deploy->run, config.error);
    return config;
}

/* Without a pair, the checks leave out the traffic. */
static const struct error *check_release(struct deploy *deploy, struct release release,
                                         const struct pair *pair)
{
    const struct deploy_spec *spec = deploy->spec;
    if (spec->preflight == CHECK_OFF && spec->timeout_minutes == 0)
        return NULL;
    struct reply config = read_config(deploy);
    if (config.error)
        return config.error;

    struct preflight subject = {.group = deploy->target.group,
                                .pair = pair,
                                .release = &release,
                                .config = config.body,
                                .traffic_must_be_right = true};
    const struct error *error = preflight_run(deploy->run, subject, spec->preflight);
    if (error || spec->wait_for == WAIT_FOR_NONE)
        return error;
    if (spec->wait_for == WAIT_FOR_SUCCEEDED)
        return check_time(deploy, config.body, "WaitFor: Succeeded");
    return check_time(deploy, config.body, NULL);
}

const struct error *check_before_superseding(struct deploy *deploy, bool traffic_is_settled)
{
    const struct pair *pair = &deploy->target.pair;
    struct release release =
        release_completed(deploy->spec->appspec.release, release_in_service(pair->service));
    return check_release(deploy, release, traffic_is_settled ? pair : NULL);
}

struct progress run_checks(void *subject)
{
    struct deploy *deploy = subject;
    if (deploy->launch->is_checked)
        return done();
    const struct error *error = check_release(deploy, deploy->appspec.release, &deploy->target.pair);
    return await_new_route(deploy->run, done_unless(error));
}

/* Borrowed instances go back only after the termination wait, so that has to fit the time as well. */
static const struct error *check_time_to_borrow(struct deploy *deploy)
{
    if (deploy->launch->is_checked || deploy->spec->timeout_minutes == 0)
        return NULL;
    struct reply config = read_config(deploy);
    if (config.error)
        return config.error;
    const struct error *error = check_time(deploy, config.body, "surge");
    deploy->launch->is_checked = !error;
    return error;
}

struct progress secure_capacity(void *subject)
{
    struct deploy *deploy = subject;
    const struct capacity_spec *spec = &deploy->spec->capacity;
    struct room room;
    const struct error *error =
        room_survey(deploy->run, spec, &deploy->target.pair, &deploy->appspec.release, &room);
    if (!error && capacity_must_borrow(spec, &room))
        error = check_time_to_borrow(deploy);
    if (error)
        return failed(error);

    deploy->watch->expects_room = room.is_limited && spec->check == CHECK_FAIL;
    return capacity_secure(deploy->run, spec, &room);
}
