#include "resources/association/detach.h"

#include "bluegreen/attach.h"
#include "bluegreen/codedeploy_shift.h"
#include "bluegreen/deployment_control.h"
#include "bluegreen/propagation.h"
#include "bluegreen/traffic.h"
#include "resources/association/anchor.h"
#include "resources/association/association_state.h"
#include "resources/common/letting_go.h"
#include "resources/common/ownership.h"
#include "resources/common/request_pair.h"
#include "services/forward.h"
#include "services/routes.h"

enum {
    SECONDS_TO_BEGIN_SHIFTING = 300
};

struct detaching {
    struct request *req;
    const cJSON *properties; /* that name what was attached */
    const cJSON *kept;       /* the properties that name what stays; NULL when nothing does */
    enum claim least;
    struct pair pair;
    cJSON *routes;        /* by listener; a write ends the step, so they never go stale */
    cJSON *confirmed;     /* the listeners whose routes have been read twice */
    bool is_not_shifting; /* as of this step */
};

/* The stack may be deleting the listener or the rule at the same time. */
static struct reply tags_unless_gone(struct aws *aws, const cJSON *route)
{
    return unless_route_is_gone(aws, route_address(route), tags_read(aws, route_address(route)));
}

/*
 * The deployment group's Delete would stop the deployment, but in a stack's deletion it comes after this.
 * Tags cannot tell whether the group is retained, so one that is moving traffic is left to finish.
 */
static const struct error *stop_if_stuck(struct request *req, const struct pair *pair, const char *id)
{
    struct reply deployment = deployment_describe(req->aws, id);
    if (!deployment.body)
        return deployment.error;
    struct reply target = deployment_target(req->aws, deployment.body, pair->service_ref);
    if (!target.body || json_number(green_task_set(target.body), "trafficWeight") > 0)
        return target.error;
    struct reply tags = tags_read(req->aws, deployment_group_arn(req->aws, group_ref_of(deployment.body)));
    if (!is_owned_in_stack(tags.body, req->owner))
        return tags.error;
    return deployment_stop(req->run, deployment.body);
}

static bool has_held_up_deletion(struct request *req)
{
    if (!request_ends_stack(req))
        return false;
    return run_seconds_since(req->run, &association_state(req->run)->blocked_at) >= SECONDS_TO_BEGIN_SHIFTING;
}

static struct progress await_turn_to_write(struct detaching *detaching)
{
    if (detaching->is_not_shifting)
        return done();
    struct progress progress = await_no_shift(detaching->req->run, &detaching->pair);
    detaching->is_not_shifting = is_done(progress);

    const char *id = deployment_of_newest_tasks(detaching->pair.service);
    if (!is_waiting(progress) || !*id)
        return progress;
    if (has_held_up_deletion(detaching->req)) {
        const struct error *error = stop_if_stuck(detaching->req, &detaching->pair, id);
        if (error)
            return failed(error);
    }
    return progress;
}

static struct progress remove_entry(struct detaching *detaching, const cJSON *route, const char *group_arn)
{
    struct request *req = detaching->req;
    struct reply tags = tags_unless_gone(req->aws, route);
    if (!tags.body)
        return done_unless(tags.error);
    /* Our own listeners and rules keep both groups attached by themselves. */
    if (is_owned(tags.body) && !is_tagged_as_anchor(tags.body))
        return done();
    struct progress progress = await_turn_to_write(detaching);
    if (!is_done(progress))
        return progress;
    return traffic_remove_entry(req->run, &detaching->pair, route, group_arn);
}

static struct progress remove_anchor(struct detaching *detaching, const cJSON *route)
{
    struct aws *aws = detaching->req->aws;
    struct reply tags = tags_unless_gone(aws, route);
    if (!is_tagged_as_anchor(tags.body))
        return done_unless(tags.error);
    struct progress progress = await_turn_to_write(detaching);
    if (!is_done(progress))
        return progress;
    return look_again_unless(route_delete(aws, route_address(route)));
}

static struct progress detach_from_route(struct detaching *detaching, const cJSON *route,
                                         const char *group_arn)
{
    long weight = forward_weight(route_actions(route), group_arn);
    if (weight == 0 && json_count(forward_entries(route_actions(route)), "") > 1)
        return remove_entry(detaching, route, group_arn);
    if (weight > 0 && route_is_anchor_shaped(route))
        return remove_anchor(detaching, route);
    return done();
}

/* Nothing looks at the listener again once the claim is dropped, so two reads have to agree. */
static struct progress confirm_routes(struct request *req, const char *listener, const cJSON *seen)
{
    struct reply routes = routes_unless_gone(req->aws, listener);
    if (routes.error || text_equal(json_print(routes.body), json_print(seen)))
        return done_unless(routes.error);
    return again("%s to stop changing", arn_resource(listener));
}

static struct progress detach_from_listener(struct detaching *detaching, const char *listener,
                                            const char *group_arn)
{
    struct reply routes = reply_of(json_member(detaching->routes, listener));
    if (!routes.body) {
        routes = routes_unless_gone(detaching->req->aws, listener);
        json_set(detaching->routes, listener, routes.body);
    }
    struct progress overall = done_unless(routes.error);
    json_each(route, routes.body) {
        struct progress progress = detach_from_route(detaching, route, group_arn);
        if (progress.kind == PROGRESS_CHANGED)
            overall = progress;
        else if (!is_done(progress))
            return progress;
        if (traffic_has_written_enough(detaching->req->run))
            break;
    }
    if (!is_done(overall) || json_has(detaching->confirmed, listener))
        return overall;
    json_push_text(detaching->confirmed, listener);
    return confirm_routes(detaching->req, listener, routes.body);
}

static struct progress await_successors_claims(struct request *req, const struct claims *claims)
{
    if (!may_have_been_taken_over(req))
        return done();
    return await_steady_tags(req->run, claims->group_arn, tags_of_others(claims->tags, req->owner));
}

/* The listeners that the group is to leave. */
static cJSON *listeners_left_by(const struct detaching *detaching, const char *group)
{
    cJSON *left = json_list();
    if (!*group)
        return left;
    bool group_stays = same_target_group(group, json_text(detaching->kept, "TargetGroupArns.0")) ||
                       same_target_group(group, json_text(detaching->kept, "TargetGroupArns.1"));
    json_each(listener, json_get(detaching->properties, "ListenerArns"))
        if (!group_stays || !json_has(json_get(detaching->kept, "ListenerArns"), json_text(listener, "")))
            json_push(left, listener);
    return left;
}

/*
 * A claim is dropped only once its entries are gone, so that a Delete which is cut short can be run again.
 * Shared entries are then looked at once more: of two claimants that leave together, each first sees the
 * other. The state remembers, for that look, what was ours.
 */
static struct progress detach_group(struct detaching *detaching, const char *group_arn)
{
    struct request *req = detaching->req;
    const cJSON *listeners = listeners_left_by(detaching, group_arn);
    if (json_is_empty(listeners))
        return done();
    struct claims claims;
    const struct error *error = claims_read(req->run, group_arn, req->owner, &claims);
    if (!error)
        error = claims_drop_abandoned(req->aws, &claims, listeners);
    if (error_has_code(error, "TargetGroupNotFound"))
        return done();
    if (error)
        return failed(error);

    cJSON *let_go = association_state(req->run)->let_go;
    cJSON *held = json_list();
    bool is_shared = false;
    json_each(item, listeners) {
        const char *listener = json_text(item, "");
        const char *entry = text_format("%s %s", listener, group_arn);
        enum claim claim = claim_held(&claims, listener);
        if (claim != CLAIM_NONE)
            json_push_text(held, listener);
        if (claim >= detaching->least && !json_has(let_go, entry))
            json_push_text(let_go, entry);

        if (is_claimed_by_others(&claims, listener)) {
            is_shared = true;
        } else if (json_has(let_go, entry)) {
            struct progress progress = await_successors_claims(req, &claims);
            if (is_done(progress))
                progress = detach_from_listener(detaching, listener, group_arn);
            if (!is_done(progress))
                return progress;
        }
    }
    if (json_is_empty(held))
        return done();
    /* An entry that does not show yet would be left for good, with no claim to say whose it is. */
    if (request_defer_if_early(req))
        return done();
    error = claims_write(req->run, &claims, NULL, NULL, held);
    if (is_shared)
        return look_again_unless(error);
    return done_unless(error);
}

static bool has_nothing_to_detach(const struct detaching *detaching)
{
    json_each(group, json_get(detaching->properties, "TargetGroupArns"))
        if (!json_is_empty(listeners_left_by(detaching, json_text(group, ""))))
            return false;
    return true;
}

/* `known_pair` saves reading the pair again, or is NULL. */
static struct progress detach(struct detaching detaching, const struct pair *known_pair)
{
    if (has_nothing_to_detach(&detaching))
        return done();
    detaching.routes = json_object();
    detaching.confirmed = json_list();
    if (known_pair) {
        detaching.pair = *known_pair;
    } else {
        const struct error *error = pair_read_from(detaching.req, detaching.properties, &detaching.pair);
        if (error)
            return failed(error);
    }

    struct progress progress = traffic_confirm(detaching.req->run, &detaching.pair);
    /* The live group first: that takes an anchor away whole. */
    if (is_done(progress))
        progress = detach_group(&detaching, detaching.pair.live);
    if (is_done(progress))
        progress = detach_group(&detaching, detaching.pair.idle);
    return progress;
}

struct progress detach_all(struct request *req, enum claim least)
{
    return detach((struct detaching){req, req->properties, .least = least}, NULL);
}

static bool is_unchanged(const struct request *req, const char *name)
{
    return json_alike(json_get(req->old_properties, name), json_get(req->properties, name));
}

struct progress detach_outdated(struct request *req, const struct pair *new_pair, enum claim least)
{
    struct detaching detaching = {req, req->old_properties, req->properties, .least = least};
    if (is_unchanged(req, "TargetGroupArns") && is_unchanged(req, "ECSService"))
        return detach(detaching, new_pair);
    return detach(detaching, NULL);
}
