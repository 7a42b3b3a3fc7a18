#include "bluegreen/traffic.h"

#include "bluegreen/agreement.h"
#include "bluegreen/controller.h"
#include "bluegreen/propagation.h"
#include "services/forward.h"
#include "services/routes.h"
#include "state.h"

enum {
    MOST_WRITES_IN_A_STEP = 100
};

struct traffic_state {
    /*
     * Each write that is yet to be checked:
     *   address    of the route
     *   live       the group that was live when it was made
     *   outline    of the actions; absent if the write may not have happened
     *   wasOpen    the route had no login before the write, nor was it given one
     *   loginSeen  a later read showed one all the same
     */
    cJSON *written;
};

static struct traffic_state *traffic_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("written", struct traffic_state, written),
        {0},
    };
    return run_state(run, (struct saved_struct){"traffic", sizeof(struct traffic_state), fields});
}

struct progress await_no_shift(struct run *run, const struct pair *pair)
{
    const struct controller *controller = controller_of(pair->service);
    if (!controller)
        return done();
    return controller->await_no_shift(run, pair);
}

/* A write replaces the note of any earlier one to the same route. */
static cJSON *note_write(struct run *run, const struct pair *pair, const char *address)
{
    warn_if_live_is_a_guess(run, pair);
    cJSON *written = traffic_state(run)->written;
    cJSON_DetachItemViaPointer(written, (cJSON *)json_find(written, "address", address));
    return json_push(written, json_of("address", address, "live", pair->live));
}

void traffic_note_new_route(struct run *run, const struct pair *pair, const char *address,
                            const cJSON *actions)
{
    run_note(run, "Made %s, which forwards to %s", arn_resource(address), forward_summary(actions));
    if (pair_is_in_actions(pair, actions))
        json_set(note_write(run, pair, address), "outline", actions_outline(actions));
}

bool traffic_has_unconfirmed_writes(struct run *run)
{
    return !json_is_empty(traffic_state(run)->written);
}

bool traffic_has_written_enough(struct run *run)
{
    return json_count(traffic_state(run)->written, "") >= MOST_WRITES_IN_A_STEP;
}

static bool is_as_seen(struct route_write write, const cJSON *present)
{
    if (write.replaces_all)
        return json_alike(actions_outline(write.seen), actions_outline(present));
    return json_alike(write.seen, present);
}

/* Logs the write, and notes it for traffic_confirm. */
static void record_write(struct run *run, const struct pair *pair, const cJSON *route, const cJSON *actions,
                         bool is_certain)
{
    const cJSON *before = route_actions(route);
    const char *went = "may have gone";
    if (is_certain)
        went = "went";
    if (!json_alike(forward_entries(before), forward_entries(actions)))
        run_note(run, "%s %s from %s to %s", route_title(route), went, forward_summary(before),
                 forward_summary(actions));
    if (!pair_is_in_actions(pair, actions))
        return;
    cJSON *note = note_write(run, pair, route_address(route));
    json_set_flag(note, "wasOpen", !actions_have_login(before) && !actions_have_login(actions));
    if (is_certain)
        json_set(note, "outline", actions_outline(actions));
}

bool weights_contradict_service(const struct pair *pair, const cJSON *actions)
{
    return pair->service_shows_live && forward_weight(actions, pair->idle) > 0;
}

struct progress await_steady_weights(struct run *run, const struct pair *pair, const char *address,
                                     const cJSON *actions)
{
    cJSON *seen = actions_outline(actions);
    json_set_text(seen, "live", pair->live);
    return await_steady(run, text_format("the weights of %s", arn_resource(address)), seen);
}

struct progress traffic_write(struct run *run, const struct pair *pair, struct route_write write)
{
    if (weights_contradict_service(pair, write.actions)) {
        struct progress progress = await_steady_weights(run, pair, write.address, write.seen);
        if (!is_done(progress))
            return progress;
    }
    const struct error *error = aws_clear_to_write(run->aws);
    if (error)
        return failed(error);
    struct reply route = route_describe(run->aws, write.address);
    if (route.error)
        return failed(route.error);
    if (!route.body || !is_as_seen(write, route_actions(route.body)))
        return again("%s to stop changing", arn_resource(write.address));

    error = route_modify(run->aws, write.address, write.actions, write.changes);
    if (!error || error->kind == ERROR_UNCERTAIN)
        record_write(run, pair, route.body, write.actions, !error);
    return done_unless(error);
}

static struct progress reweigh(struct run *run, const struct pair *pair, const cJSON *route,
                               const cJSON *actions)
{
    struct route_write write = {route_address(route), .seen = route_actions(route), .actions = actions};
    struct progress progress = traffic_write(run, pair, write);
    if (!is_done(progress))
        return progress;
    return look_again();
}

struct progress traffic_remove_entry(struct run *run, const struct pair *pair, const cJSON *route,
                                     const char *group_arn)
{
    return reweigh(run, pair, route, actions_with_weight(route_actions(route), group_arn, NOT_IN_ACTION));
}

cJSON *actions_sent_to_live(const struct pair *pair, const cJSON *actions, bool keep_idle)
{
    long share = 1;
    if (pair_shares_actions(pair, actions))
        share = pair_weight(pair, actions);
    cJSON *entries = forward_entries(actions);
    entries_set_weight(entries, pair->live, share);
    entries_set_weight(entries, pair->idle, keep_idle ? 0 : NOT_IN_ACTION);
    return actions_with_entries(actions, entries);
}

/* A guess moves traffic only before the service exists, and to a group that other routes use already. */
static const struct error *may_act_on_guess(struct run *run, const struct pair *pair, bool *answer)
{
    if (pair->service || !pair->service_may_be_new)
        return NULL;
    struct reply routes = pair_routes(run->aws, pair);
    *answer = routes_send_traffic_to(routes.body, pair->live);
    if (*answer)
        run_warn(run, "Service %s was not found, so it is taken to be new, and to start in %s.",
                 service_title(pair->service_ref), target_group_name(pair->live));
    return routes.error;
}

const struct error *routes_to_empty_group(struct run *run, struct pair *pair, const cJSON *actions,
                                          bool *answer)
{
    *answer = false;
    if (forward_weight(actions, pair->idle) <= 0)
        return NULL;
    struct reply targets = pair_targets(run->aws, pair, pair->idle);
    if (targets.error || !json_is_empty(targets.body))
        return targets.error;
    if (pair->live_is_a_guess)
        return may_act_on_guess(run, pair, answer);
    *answer = true;
    return NULL;
}

/* A change in a live group that is only inferred does not prove a deployment. */
static bool has_swapped_since(const struct pair *pair, const cJSON *write)
{
    return json_is(write, "live", pair->idle) && pair->service_shows_live;
}

/* Sends the traffic to the live group if the write put it on one that a deployment has since left. */
static struct progress correct(struct run *run, struct pair *pair, const cJSON *write, const cJSON *route)
{
    const cJSON *actions = route_actions(route);
    if (forward_weight(actions, pair->idle) <= 0)
        return done();

    bool is_wrong = has_swapped_since(pair, write);
    if (!is_wrong) {
        const struct error *error = routes_to_empty_group(run, pair, actions, &is_wrong);
        if (error)
            return failed(error);
    }
    if (!is_wrong || !pair->service)
        return done();
    struct progress progress = await_agreement(run, pair);
    if (!is_done(progress))
        return progress;

    run_note(run, "%s is corrected: a deployment moved the traffic while it was being written",
             route_title(route));
    bool keep_idle = json_count(forward_entries(actions), "") > 1;
    return reweigh(run, pair, route, actions_sent_to_live(pair, actions, keep_idle));
}

/*
 * Reads that lag show the route's past, in order. So a login that appears after our write, and then gives way
 * to what we wrote, was there first.
 */
static const struct error *check_no_login_was_lost(cJSON *write, const cJSON *route)
{
    if (!route || !json_flag(write, "wasOpen"))
        return NULL;
    bool was_seen = json_flag(write, "loginSeen");
    bool is_seen = actions_have_login(route_actions(route));
    json_set_flag(write, "loginSeen", is_seen);
    if (is_seen || !was_seen)
        return NULL;
    return error_new("A LOGIN IS GONE, so anyone can get through. %s got one just as its weights were being "
                     "written, and that write replaced it. Put it back now.",
                     route_title(route));
}

static struct progress confirm(struct run *run, struct pair *pair, cJSON *write)
{
    const char *address = json_text(write, "address");
    struct reply route = route_describe(run->aws, address);
    if (route.error)
        return await_new_route(run, failed(route.error));
    const struct error *error = check_no_login_was_lost(write, route.body);
    if (error)
        return failed(error);

    /* Anything but what was written is either somebody's later write, or a read from before ours. */
    const cJSON *outline = actions_outline(route_actions(route.body));
    if (json_get(write, "outline") && !json_alike(json_get(write, "outline"), outline)) {
        struct progress progress =
            await_steady(run, text_format("what was written to %s", arn_resource(address)), outline);
        if (!is_done(progress))
            return progress;
    }
    return correct(run, pair, write, route.body);
}

struct progress traffic_confirm(struct run *run, struct pair *pair)
{
    if (!traffic_has_unconfirmed_writes(run))
        return done();
    struct progress progress = await_no_shift(run, pair);
    if (!is_done(progress))
        return progress;

    struct traffic_state *state = traffic_state(run);
    json_each_editable(write, state->written) {
        if (!*pair->live || !pair_includes(pair, json_text(write, "live")))
            continue;
        progress = confirm(run, pair, write);
        if (!is_done(progress))
            return progress;
    }
    state->written = json_list();
    return done();
}
