#include "domain/traffic.h"

#include "domain/forward.h"
#include "domain/marker.h"
#include "domain/ownership.h"
#include "domain/rollout.h"
#include "domain/routes.h"

struct progress traffic_await_calm(struct request *req, const struct pair *pair)
{
    struct reply shift = rollout_shifting(req, pair->service, pair->service_reference);
    return shift.body ? again("%s", json_text(shift.body, "")) : done_unless(shift.error);
}

struct progress traffic_await_return(struct request *req, const struct pair *pair)
{
    json_each(task_set, req->is_rollback ? json_get(pair->service, "taskSets") : NULL) {
        const char *id = json_text(task_set, "externalId");
        if (!text_starts_with(id, "d-") ||
            pair_includes(pair, json_text(task_set, "loadBalancers.0.targetGroupArn")))
            continue;
        struct reply rollout = rollout_describe(req, id);
        if (!rollout.body || !is_of_same_stack(marker_of(rollout.body).owner, req->owner))
            return done_unless(rollout.error);
        const struct error *error = rollout_stop(req, rollout.body);
        return error ? failed(error) : rollout_await(req, id);
    }
    return done();
}

void traffic_note_write(struct request *req, const struct pair *pair, const char *address)
{
    json_push(json_edit_list(req->state, "written"), json_of("address", address, "live", pair->live));
}

const struct error *traffic_write(struct request *req, const struct pair *pair, const char *address,
                                  const cJSON *actions, const cJSON *changes)
{
    bool is_rule = is_rule_arn(address);
    cJSON *input = changes ? json_copy(changes) : json_object();
    json_set(input, is_rule ? "Actions" : "DefaultActions", actions);
    if (json_is_empty(input))
        return NULL;
    json_set_text(input, is_rule ? "RuleArn" : "ListenerArn", address);
    /* Noted first: the write may take effect even if its reply is lost. */
    if (pair_is_in_actions(pair, actions))
        traffic_note_write(req, pair, address);
    return elb(req->aws, is_rule ? "ModifyRule" : "ModifyListener", input).error;
}

cJSON *actions_sent_to_live(const struct pair *pair, const cJSON *actions, bool keep_idle)
{
    cJSON *entries = forward_entries(actions);
    entries_set_weight(entries, pair->live,
                       pair_shares_actions(pair, actions) ? pair_weight(pair, actions) : 1);
    entries_set_weight(entries, pair->idle, keep_idle ? 0 : NOT_IN_ACTION);
    return actions_with_entries(actions, entries);
}

/* A guess moves traffic only before the service exists, and to a group that other routes use already. */
static const struct error *is_astray_in_new_stack(struct request *req, const struct pair *pair, bool *astray)
{
    struct reply routes =
        !pair->service && req->type == REQUEST_CREATE ? pair_routes(req, pair) : reply_of(NULL);
    *astray = routes_send_traffic_to(routes.body, pair->live);
    if (*astray)
        run_warn(req->run, "Service %s was not found, so it is taken to be new, and to start in %s.",
                 service_title(pair->service_reference), target_group_name(pair->live));
    return routes.error;
}

const struct error *traffic_is_lost(struct request *req, struct pair *pair, const cJSON *actions, bool *lost)
{
    *lost = false;
    if (forward_weight(actions, pair->idle) <= 0)
        return NULL;
    if (pair->live_is_a_guess)
        return is_astray_in_new_stack(req, pair, lost);
    struct reply targets = pair_targets(req, pair, pair->idle);
    *lost = !targets.error && json_is_empty(targets.body);
    return targets.error;
}

static struct reply route_at(struct request *req, const char *address)
{
    if (is_rule_arn(address))
        return rule_describe(req, address);
    struct reply routes = reply_unless(routes_of_listener(req, address), "ListenerNotFound");
    return (struct reply){json_find(routes.body, "IsDefault", "true"), routes.error};
}

/* Sends the traffic to the live group if the write put it on one that a deployment has since left. */
static struct progress correct(struct request *req, struct pair *pair, const cJSON *write)
{
    const char *address = json_text(write, "address");
    struct reply route = route_at(req, address);
    const cJSON *actions = route_actions(route.body);
    if (route.error || forward_weight(actions, pair->idle) <= 0)
        return done_unless(route.error);

    bool lost = json_is(write, "live", pair->idle) && json_count(pair->service, "taskSets") > 0;
    const struct error *error = lost ? NULL : traffic_is_lost(req, pair, actions, &lost);
    if (error || !lost || !pair->service)
        return done_unless(error);
    run_note(req->run, "%s is corrected: a deployment moved the traffic while it was being written",
             route_title(route.body));
    bool keep_idle = json_count(forward_entries(actions), "") > 1;
    return look_again_unless(
        traffic_write(req, pair, address, actions_sent_to_live(pair, actions, keep_idle), NULL));
}

struct progress traffic_confirm(struct request *req, struct pair *pair)
{
    if (!json_get(req->state, "written"))
        return done();
    struct progress progress = traffic_await_calm(req, pair);
    json_each(write, json_copy(json_get(req->state, "written")))
        if (is_done(progress) && *pair->live && pair_includes(pair, json_text(write, "live")))
            progress = correct(req, pair, write);
    if (is_done(progress))
        json_set(req->state, "written", NULL);
    return progress;
}

struct progress traffic_confirm_on_failure(struct request *req)
{
    if (!json_get(req->state, "written"))
        return done();
    struct pair pair;
    const struct error *error = pair_read(req, json_get(req->properties, "TargetGroupArns"),
                                          json_get(req->properties, "ECSService"), &pair);
    return error ? failed(error) : traffic_confirm(req, &pair);
}
