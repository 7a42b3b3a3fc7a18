#include "resources/association/attach.h"

#include "arena_alloc.h"
#include "bluegreen/attach.h"
#include "bluegreen/traffic.h"
#include "resources/association/anchor.h"
#include "resources/association/association_state.h"
#include "resources/common/claims.h"
#include "services/forward.h"
#include "services/routes.h"

struct edit {
    const char *listener;
    const cJSON *route; /* NULL for a new anchor */
    const cJSON *actions;
    long priority;      /* of a new anchor */
    bool moves_traffic; /* from an empty idle group to the live one */
    struct edit *next;
};

/* Everything is planned before anything is written, so that a refusal leaves all listeners as they were. */
struct plan {
    struct edit *first, *last;
    /* The edited listeners that had no entry of weight 0. Only from those may a rollback take all of them. */
    cJSON *untouched_before;
};

static void plan_edit(struct plan *plan, struct edit edit)
{
    struct edit *added = arena_alloc(sizeof edit);
    *added = edit;
    if (plan->last)
        plan->last->next = added;
    else
        plan->first = added;
    plan->last = added;
}

static bool has_entry_of_weight_0(const struct pair *pair, const cJSON *routes)
{
    json_each(route, routes)
        if (forward_weight(route_actions(route), pair->live) == 0 ||
            forward_weight(route_actions(route), pair->idle) == 0)
            return true;
    return false;
}

static const struct error *plan_route(struct request *req, struct pair *pair, const cJSON *route,
                                      struct plan *plan)
{
    bool idle_is_empty = false;
    const struct error *error = routes_to_empty_group(req->run, pair, route_actions(route), &idle_is_empty);
    const cJSON *actions = attached_actions(pair, route_actions(route), idle_is_empty);
    if (error || !actions)
        return error;
    bool is_redirected = idle_is_empty && forward_weight(actions, pair->idle) == 0;
    plan_edit(plan, (struct edit){route_listener(route), route, actions,
                                  .moves_traffic = is_redirected && !route_is_anchor_shaped(route)});
    return NULL;
}

static const struct error *plan_anchor(struct request *req, const struct pair *pair, const char *listener,
                                       const cJSON *routes, struct plan *plan)
{
    long priority = json_int(req->properties, "Priority");
    if (priority == 0)
        priority = highest_free_priority(routes);
    if (json_find(routes, "Priority", text_format("%ld", priority)))
        return error_new(
            "Priority %ld is taken on %s by somebody else's rule. Choose another, or leave Priority out.",
            priority, arn_resource(listener));
    plan_edit(plan, (struct edit){listener, .actions = anchor_actions(pair), .priority = priority});
    return NULL;
}

static const struct error *plan_listener(struct request *req, struct pair *pair, const char *listener,
                                         struct plan *plan)
{
    struct reply routes = routes_of_listener(req->aws, listener);
    if (error_has_code(routes.error, "ListenerNotFound"))
        return error_explain(routes.error, "Listener %s does not exist.", listener);
    if (routes.error)
        return routes.error;

    const struct edit *last_before = plan->last;
    bool has_action_for_pair = false;
    json_each(route, routes.body) {
        if (!pair_is_in_actions(pair, route_actions(route)))
            continue;
        has_action_for_pair = true;
        const struct error *error = plan_route(req, pair, route, plan);
        if (error)
            return error;
    }
    if (!has_action_for_pair) {
        const struct error *error = plan_anchor(req, pair, listener, routes.body, plan);
        if (error)
            return error;
    }
    if (plan->last != last_before && !has_entry_of_weight_0(pair, routes.body))
        json_push_text(plan->untouched_before, listener);
    return NULL;
}

static bool all_have_group_stickiness(const struct plan *plan)
{
    for (const struct edit *edit = plan->first; edit; edit = edit->next)
        if (!forward_has_group_stickiness(edit->actions))
            return false;
    return true;
}

static const struct error *check_stickiness(struct aws *aws, const struct pair *pair, const struct plan *plan)
{
    if (all_have_group_stickiness(plan))
        return NULL;
    struct reply sticky = pair_sticky_member(aws, pair);
    if (!sticky.body)
        return sticky.error;
    return error_new("Target group %s has stickiness of its own, which AWS refuses in an action with two "
                     "groups. Turn stickiness.enabled off, or enable TargetGroupStickinessConfig in the "
                     "listener's action, which can keep clients on the old group after a shift.",
                     json_text(sticky.body, ""));
}

static const struct error *claim_listeners(struct request *req, const struct pair *pair, const cJSON *made,
                                           const cJSON *listeners)
{
    for (int i = 0; i < 2; i++) {
        struct claims claims;
        const struct error *error = claims_read(req->run, pair->members[i].arn, req->owner, &claims);
        if (!error)
            error = claims_write(req->run, &claims, made, listeners, NULL);
        if (error)
            return error;
    }
    association_state(req->run)->has_claimed = true;
    return NULL;
}

static struct progress carry_out(struct request *req, const struct pair *pair, const struct edit *edit)
{
    if (!edit->route)
        return done_unless(anchor_create(req, pair, edit->listener, edit->priority));
    struct progress progress =
        traffic_write(req->run, pair,
                      (struct route_write){route_address(edit->route), .seen = route_actions(edit->route),
                                           .actions = edit->actions});
    if (edit->moves_traffic && !is_waiting(progress))
        run_warn(req->run,
                 "%s forwarded only to the idle group %s, which has no targets. It now forwards to %s.",
                 route_title(edit->route), target_group_name(pair->idle), target_group_name(pair->live));
    return progress;
}

struct progress attach_pair(struct request *req, struct pair *pair, const cJSON *listeners)
{
    struct plan plan = {.untouched_before = json_list()};
    json_each(listener, listeners) {
        const struct error *error = plan_listener(req, pair, json_text(listener, ""), &plan);
        if (error)
            return failed(error);
    }
    if (!plan.first && association_state(req->run)->has_claimed)
        return done();
    if (!plan.first)
        return done_unless(claim_listeners(req, pair, NULL, listeners));

    const struct error *error = check_stickiness(req->aws, pair, &plan);
    if (error)
        return failed(error);
    struct progress progress = await_no_shift(req->run, pair);
    if (!is_done(progress))
        return progress;

    /* Claims come first, so that the Delete after a crash finds what was done. */
    progress = done_unless(claim_listeners(req, pair, plan.untouched_before, listeners));
    for (const struct edit *edit = plan.first; edit && is_done(progress); edit = edit->next) {
        progress = carry_out(req, pair, edit);
        if (traffic_has_written_enough(req->run))
            break;
    }
    if (!is_done(progress))
        return progress;
    return look_again();
}
