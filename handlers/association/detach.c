#include "association/detach.h"

#include "domain/deployment_group.h"
#include "domain/forward.h"
#include "domain/ownership.h"
#include "domain/rollout.h"
#include "domain/routes.h"
#include "domain/traffic.h"

enum {
    SECONDS_TO_BEGIN_SHIFTING = 300
};

struct detaching {
    struct pair pair;
    const char *group_arn;
    cJSON *routes; /* by listener; a write ends the step, so they never go stale */
    bool is_calm;  /* no deployment is shifting, as of this step */
};

static bool is_kept(const cJSON *kept, const char *listener, const char *group_arn)
{
    return json_has(json_get(kept, "ListenerArns"), listener) &&
           (same_target_group(group_arn, json_text(kept, "TargetGroupArns.0")) ||
            same_target_group(group_arn, json_text(kept, "TargetGroupArns.1")));
}

/* The stack may be deleting the listener or the rule at the same time. */
static struct reply unless_gone(struct reply reply)
{
    return reply_unless(reply_unless(reply, "RuleNotFound"), "ListenerNotFound");
}

/*
 * The deployment group's Delete would stop the deployment, but in a stack's deletion it comes after this.
 * Tags cannot tell whether the group is retained, so one that is moving traffic is left to finish.
 */
static const struct error *stop_if_stuck(struct request *req, const struct pair *pair, const char *id)
{
    struct reply rollout = rollout_describe(req, id);
    struct reply target = rollout.body ? rollout_target(req, rollout.body, pair->service_reference) : rollout;
    if (!target.body || json_number(rollout_green(target.body), "trafficWeight") > 0)
        return target.error;
    struct reply tags = tags_read(req, deployment_group_arn(req, json_text(rollout.body, "applicationName"),
                                                            json_text(rollout.body, "deploymentGroupName")));
    return is_owned_in_stack(tags.body, req->owner) ? rollout_stop(req, rollout.body) : tags.error;
}

static struct progress await_calm(struct request *req, const struct pair *pair)
{
    struct progress calm = traffic_await_calm(req, pair);
    const char *deployment_id = rollout_id_of_newest_tasks(pair->service);
    if (calm.kind != PROGRESS_WAITING || !*deployment_id || !request_ends_stack(req) ||
        request_seconds_in(req, "heldAt") < SECONDS_TO_BEGIN_SHIFTING)
        return calm;
    const struct error *error = stop_if_stuck(req, pair, deployment_id);
    return error ? failed(error) : calm;
}

static struct progress detach_from_route(struct request *req, struct detaching *job, const cJSON *route)
{
    const cJSON *actions = route_actions(route);
    long weight = forward_weight(actions, job->group_arn);
    bool is_spare = weight == 0 && json_count(forward_entries(actions), "") > 1;
    if (!is_spare && !(weight > 0 && route_is_anchor_shaped(route)))
        return done();

    const char *address = route_address(route);
    struct reply tags = unless_gone(tags_read(req, address));
    bool is_anchor = json_get(tags.body, ANCHOR_TAG) != NULL;
    if (!tags.body || (!is_anchor && (!is_spare || is_owned(tags.body))))
        return done_unless(tags.error);

    struct progress calm = job->is_calm ? done() : await_calm(req, &job->pair);
    if (!is_done(calm))
        return calm;
    job->is_calm = true;
    const struct error *error =
        is_spare ? traffic_write(req, &job->pair, address,
                                 actions_with_weight(actions, job->group_arn, NOT_IN_ACTION), NULL)
                 : elb(req->aws, "DeleteRule", json_of("RuleArn", address)).error;
    return look_again_unless(unless_gone(reply_error(error)).error);
}

static struct progress detach_from_listener(struct request *req, struct detaching *job, const char *listener)
{
    struct reply routes = reply_of(json_member(job->routes, listener));
    if (!routes.body) {
        routes = unless_gone(routes_of_listener(req, listener));
        json_set(job->routes, listener, routes.body);
    }
    struct progress overall = done_unless(routes.error);
    json_each(route, routes.body) {
        struct progress progress = detach_from_route(req, job, route);
        if (progress.kind == PROGRESS_CHANGED)
            overall = progress;
        else if (!is_done(progress))
            return progress;
    }
    return overall;
}

/*
 * A claim is dropped only once its entries are gone, so that a Delete which is cut short can be run again.
 * Shared entries are then looked at once more: of two claimants that leave together, each first sees the
 * other. `letGo` remembers, for that look, what was ours.
 */
static struct progress detach_group(struct request *req, struct detaching *job, const cJSON *listeners,
                                    enum claim least)
{
    struct claims claims;
    const struct error *error = claims_read(req, job->group_arn, &claims);
    if (error)
        return done_unless(error_has_code(error, "TargetGroupNotFound") ? NULL : error);

    cJSON *let_go = json_edit_list(req->state, "letGo");
    cJSON *held = json_list();
    bool is_shared = false;
    json_each(item, listeners) {
        const char *listener = json_text(item, "");
        const char *entry = text_format("%s %s", listener, job->group_arn);
        enum claim claim = claim_held(&claims, listener);
        if (claim != CLAIM_NONE)
            json_push_text(held, listener);
        if (claim >= least && !json_has(let_go, entry))
            json_push_text(let_go, entry);

        is_shared = is_shared || is_claimed_by_others(&claims, listener);
        bool is_ours_alone = json_has(let_go, entry) && !is_claimed_by_others(&claims, listener);
        struct progress progress = is_ours_alone ? detach_from_listener(req, job, listener) : done();
        if (!is_done(progress))
            return progress;
    }
    if (json_is_empty(held))
        return done();
    error = claims_write(req, &claims, NULL, NULL, held);
    return is_shared ? look_again_unless(error) : done_unless(error);
}

static cJSON *listeners_left(const cJSON *properties, const cJSON *kept, const char *group)
{
    cJSON *left = json_list();
    json_each(listener, json_get(properties, "ListenerArns"))
        if (*group && !is_kept(kept, json_text(listener, ""), group))
            json_push(left, listener);
    return left;
}

static struct progress detach(struct request *req, const cJSON *properties, const struct pair *kept_pair,
                              enum claim least)
{
    const cJSON *kept = kept_pair ? req->properties : NULL;
    const cJSON *groups = json_get(properties, "TargetGroupArns");
    if (json_is_empty(listeners_left(properties, kept, json_text(groups, "0"))) &&
        json_is_empty(listeners_left(properties, kept, json_text(groups, "1"))))
        return done();

    struct detaching job = {.routes = json_object()};
    const cJSON *service = json_get(properties, "ECSService");
    const struct error *error = NULL;
    if (kept_pair && json_alike(groups, json_get(kept, "TargetGroupArns")) &&
        json_alike(service, kept_pair->service_reference))
        job.pair = *kept_pair;
    else
        error = pair_read(req, groups, service, &job.pair);
    struct progress progress = error ? failed(error) : traffic_confirm(req, &job.pair);
    /* The live group first: that takes an anchor away whole. */
    for (int i = 0; i < 2 && is_done(progress); i++) {
        job.group_arn = i == 0 ? job.pair.live : job.pair.idle;
        const cJSON *listeners = listeners_left(properties, kept, job.group_arn);
        progress = json_is_empty(listeners) ? done() : detach_group(req, &job, listeners, least);
    }
    return progress;
}

struct progress detach_all(struct request *req, enum claim least)
{
    return detach(req, req->properties, NULL, least);
}

struct progress detach_outdated(struct request *req, const struct pair *new_pair, enum claim least)
{
    return detach(req, req->old_properties, new_pair, least);
}
