#include "deployment/launch.h"

#include <string.h>

#include "capacity/capacity.h"
#include "deployment/release.h"
#include "deployment/state.h"
#include "deployment/watch.h"
#include "domain/deployment_group.h"
#include "domain/rollout.h"

enum {
    SECONDS_BETWEEN_LOOKS = 15
};

static struct progress rest(struct request *req, struct progress wait)
{
    json_set_text(req->state, RESTING, wait.waiting_for);
    json_set_int(req->state, LOOKED_AT, run_now(req->run));
    return wait;
}

struct progress launch_rest(struct request *req)
{
    const char *waiting_for = json_text(req->state, RESTING);
    const char *in_the_way = json_text(req->state, IN_THE_WAY);
    if (*waiting_for && request_seconds_in(req, LOOKED_AT) < SECONDS_BETWEEN_LOOKS) {
        struct progress turn = *in_the_way ? rollout_await(req, in_the_way) : again("room");
        if (!is_done(turn))
            return turn.error ? turn : again("%s", waiting_for);
    }
    json_set(req->state, RESTING, NULL);
    json_set(req->state, IN_THE_WAY, NULL);
    return done();
}

struct progress launch_take_turn(struct request *req, const struct site *site, const cJSON *holder)
{
    const char *id = rollout_id(holder);
    bool is_own = is_own_rollout(req, holder);
    bool is_running = rollout_is_active(holder) && !rollout_takes_another_back(holder);
    if (is_running && !is_own && !req->is_rollback && json_is(req->properties, "OnActiveDeployment", "Fail"))
        return failed(error_new("Deployment %s, which this resource did not start, is active in group %s. "
                                "Try again when it has ended, or set OnActiveDeployment: Wait.",
                                id, json_text(site->group, "deploymentGroupName")));

    const struct error *error =
        is_own ? rollout_wind_up(req, rollout_hold(req, reply_of(holder), site->pair.service_reference))
               : NULL;
    if (error)
        return failed(error);
    json_set_text(req->state, IN_THE_WAY, id);
    return rest(req, again("%sdeployment %s to end", is_own ? "this resource's earlier " : "", id));
}

static struct progress prepare(struct request *req, const struct site *site, const struct plan *plan)
{
    bool was_vetted = json_flag(req->state, VETTED);
    struct room room = {0};
    const struct error *error = was_vetted ? NULL : plan_vet(req, site, plan, true);
    if (!error)
        error = capacity_survey(req, &site->pair, plan->release, &room);
    if (!error && room.needs_surge && !was_vetted)
        error = plan_vet_for_surge(req, site, plan);
    if (error)
        return failed(error);

    json_set_flag(req->state, VETTED, was_vetted || room.needs_surge);
    struct progress progress = capacity_secure(req, &room);
    return progress.kind == PROGRESS_WAITING ? rest(req, progress) : progress;
}

static struct progress after_refusal(struct request *req, const struct error *error)
{
    if (!error_has_code(error, "DeploymentLimitExceededException"))
        return await_new_role(req, error);
    /* The group is busy, perhaps with a duplicate's deployment. The message may be all that names it yet. */
    const char *quoted = strstr(error->message, "Deployment 'd-");
    if (quoted)
        json_set_text(req->state, LAST_SEEN, text_field(quoted, '\'', 1));
    return again("CodeDeploy to accept another deployment");
}

struct progress launch(struct request *req, const struct site *site, struct plan plan)
{
    if (!site->pair.service)
        return failed(error_new("Service %s is missing or inactive, so there is nothing to deploy to.",
                                service_title(site->pair.service_reference)));
    struct progress progress = prepare(req, site, &plan);
    /* A duplicate's deployment that has just begun looks like a fault to the checks. One more look tells. */
    if (error_has_kind(progress.error, ERROR_FINAL) && !json_flag(req->state, REFUSED_ONCE)) {
        json_set_flag(req->state, REFUSED_ONCE, true);
        return look_again();
    }
    if (!is_done(progress))
        return progress;

    json_set_flag(req->state, MAY_HAVE_LAUNCHED, true);
    struct reply created = codedeploy(req->aws, "CreateDeployment", plan_request(req, site, &plan));
    if (created.error)
        return after_refusal(req, created.error);
    run_note(req->run, "Started deployment %s of %s", rollout_id(created.body),
             json_text(plan.release, "TaskDefinition"));
    watch_begin(req, site, rollout_id(created.body));
    return done();
}

struct progress launch_follow(struct request *req, const struct site *site, const cJSON *own)
{
    const struct error *error = capacity_notice_loan(req);
    if (!error)
        watch_begin(req, site, rollout_id(own));
    return done_unless(error);
}

static bool may_need_deploying(const struct request *req)
{
    if (req->type == REQUEST_CREATE)
        return json_flag(req->properties, "DeployOnCreate");
    return !text_equal(release_hash(req->properties), release_hash(req->old_properties));
}

static struct progress launch_if_needed(struct request *req, const struct site *site)
{
    struct hold hold = rollout_hold(req, site_holder(req, site), site->pair.service_reference);
    if (hold.error)
        return failed(hold.error);

    /* What is live is settled only when nothing is under way, or only a termination wait. */
    bool is_needed =
        release_needs_deploying(req->properties, req->old_properties, release_in_service(site->pair.service));
    if (!is_needed && (!hold.rollout || hold.is_baking))
        return done();
    struct plan plan = plan_of_release(req, site);
    if (!hold.rollout)
        return launch(req, site, plan);

    /* An earlier deployment is not given up for one that could not work. */
    const struct error *error =
        is_needed && is_own_rollout(req, hold.rollout) ? plan_vet(req, site, &plan, hold.is_baking) : NULL;
    return error ? failed(error) : launch_take_turn(req, site, hold.rollout);
}

struct progress launch_release(struct request *req)
{
    struct progress progress = launch_rest(req);
    if (!may_need_deploying(req) || !is_done(progress))
        return progress;

    struct site site;
    const struct error *error = site_require(req, &site);
    if (!error)
        error = site_read_history(req, &site);
    if (error)
        return failed(error);
    const cJSON *own = site_own_deployment(req, &site);
    return own ? launch_follow(req, &site, own) : launch_if_needed(req, &site);
}
