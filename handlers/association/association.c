/* Custom::TargetGroupAssociation. */
#include "association/attach.h"
#include "association/detach.h"
#include "domain/forward.h"
#include "domain/ownership.h"
#include "domain/routes.h"
#include "domain/traffic.h"
#include "types.h"

static const struct property properties[] = {
    {"ListenerArns", PROPERTY_TEXT, REQUIRED | LIST, .max_items = 50, .format = &listener_format,
     .doc = "Listeners of one Application Load Balancer"},
    TARGET_GROUP_PAIR_PROPERTY,
    ECS_SERVICE_PROPERTY,
    {"Priority", PROPERTY_INTEGER, .min = 1, .max = 50000,
     .doc = "Of the rule that is made on a listener with no action for the pair. By default, the highest "
            "free number"},
    {0},
};

static const struct attribute attributes[] = {
    {"LoadBalancerArn", "The load balancer, which both groups now list"},
    LIVE_AND_IDLE_ATTRIBUTES,
    {"TargetGroup1Arn", "The first of the pair"},
    {"TargetGroup2Arn", "The second of the pair"},
    {0},
};

static void check(const cJSON *given, struct mistakes *mistakes)
{
    pair_check_property(json_get(given, "TargetGroupArns"), "TargetGroupArns", mistakes);
    const char *load_balancer = load_balancer_of(json_text(given, "ListenerArns.0"));
    json_each(listener, json_get(given, "ListenerArns")) {
        const char *arn = json_text(listener, "");
        if (is_on_network_load_balancer(arn))
            mistakes_add(mistakes, "ListenerArns",
                         "has %s, of a Network Load Balancer. CodeDeploy is not known to accept weights "
                         "there and does not need the association, so remove this resource",
                         arn_resource(arn));
        else if (!text_equal(load_balancer_of(arn), load_balancer))
            mistakes_add(mistakes, "ListenerArns", "must all be of one load balancer, and %s is of another",
                         arn_resource(arn));
    }
}

static const char *association_id(const struct request *req)
{
    return text_format("association-%s", req->owner);
}

static cJSON *distinct_listeners(const cJSON *given)
{
    return json_distinct(json_get(given, "ListenerArns"), "");
}

static bool has_spare_entry(const struct pair *pair, const cJSON *routes)
{
    json_each(route, routes)
        if (forward_weight(route_actions(route), pair->live) == 0 ||
            forward_weight(route_actions(route), pair->idle) == 0)
            return true;
    return false;
}

/*
 * A listener's edits: {address, actions} for a route, or {priority, actions} for a new anchor. `first` names
 * the listener if it had no weight-0 entry before, since only then may a rollback take all of them away.
 */
static const struct error *plan_listener(struct request *req, struct pair *pair, const char *listener,
                                         cJSON *edits)
{
    struct reply routes = routes_of_listeners(req, json_list_of(json_string(listener)));
    if (routes.error)
        return routes.error;

    const char *first = has_spare_entry(pair, routes.body) ? NULL : listener;
    bool is_attached = false;
    json_each(route, routes.body) {
        const cJSON *actions = route_actions(route);
        bool lost = false;
        const struct error *error = traffic_is_lost(req, pair, actions, &lost);
        if (error)
            return error;
        is_attached = is_attached || pair_is_in_actions(pair, actions);
        const cJSON *attached = attached_actions(pair, actions, lost);
        if (!attached)
            continue;
        cJSON *edit = json_push(edits, json_of("listener", listener, "address", route_address(route)));
        json_set(edit, "actions", attached);
        json_set_text(edit, "first", first);
        if (lost && forward_weight(attached, pair->idle) == 0 && !route_is_anchor_shaped(route))
            json_set_text(edit, "redirected", route_title(route));
    }
    if (is_attached)
        return NULL;

    long priority = json_get(req->properties, "Priority") ? json_int(req->properties, "Priority")
                                                          : highest_free_priority(routes.body);
    if (json_find(routes.body, "Priority", text_format("%ld", priority)))
        return error_new(
            "Priority %ld is taken on %s by somebody else's rule. Choose another, or leave Priority out.",
            priority, arn_resource(listener));
    cJSON *edit = json_push(edits, json_of("listener", listener, "first", listener));
    json_set(edit, "actions", anchor_actions(pair));
    json_set_int(edit, "priority", priority);
    return NULL;
}

static const struct error *check_stickiness(struct request *req, const struct pair *pair, const cJSON *edits)
{
    json_each(edit, edits) {
        if (forward_has_group_stickiness(json_get(edit, "actions")))
            continue;
        struct reply sticky = pair_sticky_member(req, pair);
        if (!sticky.body)
            return sticky.error;
        return error_new("Target group %s has stickiness of its own, which AWS refuses in an action with two "
                         "groups. Turn stickiness.enabled off, or enable TargetGroupStickinessConfig in the "
                         "listener's action, which can keep clients on the old group after a shift.",
                         json_text(sticky.body, ""));
    }
    return NULL;
}

static const struct error *claim_listeners(struct request *req, const struct pair *pair, const cJSON *edits)
{
    const struct error *error = NULL;
    for (int i = 0; i < 2 && !error; i++) {
        struct claims claims;
        error = claims_read(req, pair->members[i].arn, &claims);
        if (!error)
            error = claims_write(req, &claims, json_pluck(edits, "first"),
                                 distinct_listeners(req->properties), NULL);
    }
    return error;
}

static const struct error *create_anchor(struct request *req, const struct pair *pair, const cJSON *edit)
{
    cJSON *tags = ownership_bare_tags(req);
    json_set_text(tags, ANCHOR_TAG, "true");
    cJSON *input = json_of("ListenerArn", json_text(edit, "listener"));
    json_set(input, "Priority", json_get(edit, "priority"));
    json_set(input, "Conditions", anchor_conditions());
    json_set(input, "Actions", json_get(edit, "actions"));
    json_set(input, "Tags", tags_to_list(tags));
    /* Whoever has just taken the priority, perhaps a duplicate of this request, shows at the next look. */
    struct reply created = reply_unless(elb(req->aws, "CreateRule", input), "PriorityInUse");
    if (created.body)
        traffic_note_write(req, pair, json_text(created.body, "Rules.0.RuleArn"));
    return created.error;
}

static const struct error *carry_out(struct request *req, const struct pair *pair, const cJSON *edits)
{
    json_each(edit, edits) {
        if (json_get(edit, "redirected"))
            run_warn(req->run,
                     "%s forwarded only to the idle group %s, which has no targets. It now forwards to %s.",
                     json_text(edit, "redirected"), target_group_name(pair->idle),
                     target_group_name(pair->live));
        const struct error *error =
            json_get(edit, "address")
                ? traffic_write(req, pair, json_text(edit, "address"), json_get(edit, "actions"), NULL)
                : create_anchor(req, pair, edit);
        if (error)
            return error;
    }
    return NULL;
}

static struct progress attach(struct request *req, struct pair *pair)
{
    cJSON *edits = json_list();
    const struct error *error = NULL;
    json_each(listener, distinct_listeners(req->properties))
        if (!error)
            error = plan_listener(req, pair, json_text(listener, ""), edits);
    if (!error)
        error = check_stickiness(req, pair, edits);
    if (error)
        return failed(error);

    struct progress calm = json_is_empty(edits) ? done() : traffic_await_calm(req, pair);
    if (!is_done(calm))
        return calm;
    /* Claims come first, so that the Delete after a crash finds what was done. */
    if (!json_is_empty(edits) || !json_flag(req->state, "claimed"))
        error = claim_listeners(req, pair, edits);
    json_set_flag(req->state, "claimed", !error);
    if (error || json_is_empty(edits))
        return done_unless(error);
    return look_again_unless(carry_out(req, pair, edits));
}

static const struct error *move_anchor(struct request *req, const struct pair *pair, const cJSON *routes)
{
    long wanted = json_int(req->properties, "Priority");
    json_each(route, routes) {
        if (!route_is_anchor_shaped(route) || !pair_is_in_actions(pair, route_actions(route)))
            continue;
        struct reply tags = tags_read(req, route_address(route));
        if (tags.error)
            return tags.error;
        if (!json_get(tags.body, ANCHOR_TAG) || !is_owned_in_stack(tags.body, req->owner))
            continue;
        long present = json_int(route, "Priority");
        long highest = highest_free_priority(routes);
        long priority = wanted ? wanted : (highest > present ? highest : present);
        return priority == present ? NULL : rule_set_priority(req, route_address(route), priority);
    }
    return NULL;
}

static const struct error *move_anchors(struct request *req, const struct pair *pair)
{
    bool has_or_had_priority =
        json_get(req->properties, "Priority") || json_get(req->old_properties, "Priority");
    if (req->type != REQUEST_UPDATE || !has_or_had_priority)
        return NULL;
    json_each(listener, distinct_listeners(req->properties)) {
        struct reply routes = routes_of_listener(req, json_text(listener, ""));
        const struct error *error = routes.error ? routes.error : move_anchor(req, pair, routes.body);
        if (error)
            return error;
    }
    return NULL;
}

static const struct error *check_new_pair(struct request *req, const struct pair *pair)
{
    const cJSON *old_pair = json_get(req->old_properties, "TargetGroupArns");
    if (!old_pair ||
        (pair_includes(pair, json_text(old_pair, "0")) && pair_includes(pair, json_text(old_pair, "1"))))
        return NULL;
    cJSON *real_routes = json_list();
    json_each(listener, json_get(req->old_properties, "ListenerArns")) {
        struct reply routes =
            reply_unless(routes_of_listener(req, json_text(listener, "")), "ListenerNotFound");
        if (routes.error)
            return routes.error;
        json_each(route, routes.body)
            if (!route_is_anchor_shaped(route))
                json_push(real_routes, route);
    }
    return pair_check_successor(req, pair, old_pair, real_routes);
}

/* The old pair goes first: an action with three groups would fail any deployment that began meanwhile. */
static struct progress leave_old(struct request *req, const struct pair *pair)
{
    if (req->type != REQUEST_UPDATE || json_flag(req->state, "leftOld"))
        return done();
    const struct error *error = check_new_pair(req, pair);
    struct progress progress =
        error ? failed(error) : detach_outdated(req, pair, req->is_rollback ? CLAIM_MADE : CLAIM_FOUND);
    json_set_flag(req->state, "leftOld", is_done(progress));
    return progress;
}

static struct progress await_load_balancer(const struct pair *pair)
{
    for (int i = 0; i < 2; i++)
        if (json_count(pair->members[i].group, "LoadBalancerArns") == 0)
            return again("target group %s to list the load balancer",
                         target_group_name(pair->members[i].arn));
    return done();
}

static struct progress converge(struct request *req, struct pair *pair)
{
    struct progress progress = traffic_await_return(req, pair);
    if (is_done(progress))
        progress = leave_old(req, pair);
    if (is_done(progress))
        progress = traffic_confirm(req, pair);
    if (is_done(progress))
        progress = attach(req, pair);
    if (is_done(progress))
        progress = done_unless(move_anchors(req, pair));
    return is_done(progress) ? await_load_balancer(pair) : progress;
}

/* For a request that ends short of its goal without `undo`: a deployment may have overtaken its writes. */
static struct progress confirm_before(struct request *req, struct progress ending)
{
    struct progress confirmed = traffic_confirm_on_failure(req);
    return is_done(confirmed) ? ending : confirmed;
}

/* What failed an Update would often fail its rollback too, all over an entry that carries no traffic. */
static struct progress excuse_rollback(struct request *req, struct progress progress)
{
    /* No later event names the listeners that are given up on. */
    progress = request_outlast_denial(req, progress);
    if (!request_excuse_rollback(req, progress, "The rollback could not restore the association."))
        return progress;
    return confirm_before(req, done());
}

static struct progress apply(struct request *req)
{
    const char *load_balancer = load_balancer_of(json_text(req->properties, "ListenerArns.0"));
    struct pair pair;
    const struct error *error = pair_read_for(req, load_balancer, &pair);
    struct progress progress = error ? failed(error) : routes_await_new(req, converge(req, &pair));
    progress = excuse_rollback(req, progress);
    if (!is_done(progress))
        return progress;

    cJSON *values = pair_attributes(&pair);
    json_set_text(values, "LoadBalancerArn", load_balancer);
    json_set_text(values, "TargetGroup1Arn", pair.members[0].arn);
    json_set_text(values, "TargetGroup2Arn", pair.members[1].arn);
    return done_with(req, text_or(req->id, association_id(req)), values);
}

static struct progress remove_association(struct request *req)
{
    bool was_created = text_equal(req->id, association_id(req));
    if (!was_created && !request_may_clear_remains(req))
        return done();
    /* An entry that was there before this resource came stays when a rollback takes the resource back. */
    enum claim least = !was_created || request_reverts_create(req) ? CLAIM_MADE : CLAIM_FOUND;
    struct progress progress = detach_all(req, least);
    return progress.error ? confirm_before(req, progress) : progress;
}

const struct resource_type association_type = {
    .name = "Custom::TargetGroupAssociation",
    .ref = "an id that never changes",
    .properties = properties,
    .attributes = attributes,
    .check = check,
    .apply = apply,
    .remove = remove_association,
    .undo = traffic_confirm_on_failure,
};
