/* Custom::TargetGroupAssociation. */
#include "bluegreen/attach.h"
#include "bluegreen/ecs_routes.h"
#include "bluegreen/propagation.h"
#include "bluegreen/traffic.h"
#include "phases.h"
#include "resources/association/anchor.h"
#include "resources/association/association_state.h"
#include "resources/association/attach.h"
#include "resources/association/detach.h"
#include "resources/common/request_pair.h"
#include "resources/types.h"
#include "services/routes.h"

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

static const char *load_balancer_in(const cJSON *given)
{
    return load_balancer_of(json_text(given, "ListenerArns.0"));
}

static void check(const cJSON *given, struct mistakes *mistakes)
{
    pair_check_property(given, mistakes);
    json_each(listener, json_get(given, "ListenerArns")) {
        const char *arn = json_text(listener, "");
        if (is_on_network_load_balancer(arn))
            mistakes_add(mistakes, "ListenerArns",
                         "has %s, of a Network Load Balancer. CodeDeploy is not known to accept weights "
                         "there and does not need the association, so remove this resource",
                         arn_resource(arn));
        else if (!text_equal(load_balancer_of(arn), load_balancer_in(given)))
            mistakes_add(mistakes, "ListenerArns", "must all be of one load balancer, and %s is of another",
                         arn_resource(arn));
    }
}

/* What the phases share within one step. */
struct association {
    struct request *req;
    const cJSON *listeners;
    struct pair pair;
};

static struct progress read_pair(void *subject)
{
    struct association *association = subject;
    struct request *req = association->req;
    const struct error *error = pair_require(req, load_balancer_in(req->properties), &association->pair);
    if (error)
        return failed(error);
    return await_settled_pair(req, &association->pair);
}

static const struct error *check_new_pair(struct request *req, const struct pair *pair)
{
    const cJSON *old_pair = json_get(req->old_properties, "TargetGroupArns");
    if (pair_includes_all(pair, old_pair))
        return NULL;
    cJSON *real_routes = json_list();
    json_each(listener, json_get(req->old_properties, "ListenerArns")) {
        struct reply routes = routes_unless_gone(req->aws, json_text(listener, ""));
        if (routes.error)
            return routes.error;
        json_each(route, routes.body)
            if (!route_is_anchor_shaped(route))
                json_push(real_routes, route);
    }
    return pair_check_successor(req->aws, pair, old_pair, real_routes);
}

static bool may_have_outdated(const void *subject)
{
    const struct request *req = ((const struct association *)subject)->req;
    return req->type == REQUEST_UPDATE && !association_state(req->run)->has_left_old;
}

static struct progress leave_old(void *subject)
{
    struct association *association = subject;
    struct request *req = association->req;
    const struct error *error = check_new_pair(req, &association->pair);
    if (error)
        return failed(error);
    struct progress progress =
        detach_outdated(req, &association->pair, claim_needed_to_remove(req->is_rollback));
    association_state(req->run)->has_left_old = is_done(progress) && !request_defer_if_early(req);
    return progress;
}

static struct progress confirm_writes(void *subject)
{
    struct association *association = subject;
    return traffic_confirm(association->req->run, &association->pair);
}

static struct progress attach(void *subject)
{
    struct association *association = subject;
    return attach_pair(association->req, &association->pair, association->listeners);
}

static bool has_or_had_priority(const void *subject)
{
    const struct request *req = ((const struct association *)subject)->req;
    if (req->type != REQUEST_UPDATE)
        return false;
    return json_get(req->properties, "Priority") || json_get(req->old_properties, "Priority");
}

static struct progress move_anchors(void *subject)
{
    struct association *association = subject;
    json_each(listener, association->listeners) {
        const struct error *error =
            anchor_move(association->req, &association->pair, json_text(listener, ""));
        if (error)
            return failed(error);
    }
    return done();
}

static struct progress await_load_balancer(void *subject)
{
    const struct pair *pair = &((struct association *)subject)->pair;
    for (int i = 0; i < 2; i++)
        if (json_count(pair->members[i].group, "LoadBalancerArns") == 0)
            return again("target group %s to list the load balancer",
                         target_group_name(pair->members[i].arn));
    return done();
}

static bool is_under_ecs(const void *subject)
{
    return is_under_ecs_blue_green(&((const struct association *)subject)->pair);
}

static struct progress check_shifted(void *subject)
{
    struct association *association = subject;
    json_each(listener, association->listeners) {
        struct reply routes = routes_of_listener(association->req->aws, json_text(listener, ""));
        if (routes.error)
            return failed(routes.error);
        warn_of_unshifted_routes(association->req, &association->pair, routes.body);
    }
    return done();
}

/* The old pair goes first: an action with three groups would fail any deployment that began meanwhile. */
/* clang-format off */
static const struct phase phases[] = {
    {"read-pair",           read_pair,           NULL,                .starts_over = true},
    {"detach-outdated",     leave_old,           may_have_outdated,   .starts_over = true},
    {"confirm-writes",      confirm_writes,      NULL,                .starts_over = true},
    {"attach",              attach,              NULL,                .starts_over = true},
    {"move-anchors",        move_anchors,        has_or_had_priority, .starts_over = true},
    {"await-load-balancer", await_load_balancer, NULL,                .starts_over = true},
    {"check-shifted",       check_shifted,       is_under_ecs,        .starts_over = true},
    {0},
};
/* clang-format on */
static const struct phase_table phase_table = {"associating", phases};

static const char *physical_id(const struct request *req)
{
    return text_format("association-%s", req->owner);
}

static cJSON *attributes_of(const struct request *req, const struct pair *pair)
{
    cJSON *values = pair_attributes(pair);
    json_set_text(values, "LoadBalancerArn", load_balancer_in(req->properties));
    json_set_text(values, "TargetGroup1Arn", pair->members[0].arn);
    json_set_text(values, "TargetGroup2Arn", pair->members[1].arn);
    return values;
}

static struct progress apply(struct request *req)
{
    struct association association = {req, .listeners =
                                               json_distinct(json_get(req->properties, "ListenerArns"), "")};
    struct progress progress = await_new_route(req->run, phases_run(req->run, &phase_table, &association));
    if (!is_done(progress))
        return progress;
    return done_with(req, text_or(req->id, physical_id(req)), attributes_of(req, &association.pair));
}

static cJSON *attributes_as_they_are(struct request *req)
{
    struct pair pair = pair_as_it_is(req);
    return attributes_of(req, &pair);
}

static struct progress remove_association(struct request *req)
{
    bool create_failed = !text_equal(req->id, physical_id(req));
    if (create_failed && !request_may_clear_remains(req))
        return done();
    struct progress progress =
        detach_all(req, claim_needed_to_remove(create_failed || request_reverts_create(req)));
    progress = await_new_route(req->run, progress);
    if (!progress.error)
        return progress;

    /* A Delete has no `undo`, and a deployment may have overtaken what it did write. */
    struct progress confirmed = confirm_written_routes(req);
    if (!is_done(confirmed))
        return confirmed;
    return progress;
}

const struct resource_type association_type = {
    .name = "Custom::TargetGroupAssociation",
    .ref = "an id that never changes",
    .properties = properties,
    .attributes = attributes,
    .check = check,
    .apply = apply,
    .remove = remove_association,
    .undo = confirm_written_routes,
    .if_rollback_gives_up = "The rollback could not restore the association.",
    .attributes_as_they_are = attributes_as_they_are,
};
