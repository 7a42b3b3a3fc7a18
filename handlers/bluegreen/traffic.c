#include "bluegreen/traffic.h"

#include "bluegreen/controller.h"
#include "bluegreen/propagation.h"
#include "services/forward.h"
#include "services/routes.h"
#include "state.h"

struct traffic_state {
    /* [{address, live}]: each write that is yet to be checked, with the group that was live when it was made.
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

void traffic_note_write(struct run *run, const struct pair *pair, const char *address)
{
    json_push(traffic_state(run)->written, json_of("address", address, "live", pair->live));
}

bool traffic_has_unconfirmed_writes(struct run *run)
{
    return !json_is_empty(traffic_state(run)->written);
}

const struct error *traffic_write(struct run *run, const struct pair *pair, const char *address,
                                  const cJSON *actions, const cJSON *changes)
{
    /* Noted first: the write may take effect even if its reply is lost. */
    if (pair_is_in_actions(pair, actions))
        traffic_note_write(run, pair, address);
    return route_modify(run->aws, address, actions, changes);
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
    if (pair->live_is_a_guess)
        return may_act_on_guess(run, pair, answer);
    struct reply targets = pair_targets(run->aws, pair, pair->idle);
    *answer = !targets.error && json_is_empty(targets.body);
    return targets.error;
}

/* Without task sets the live group is only inferred, so a change in it does not prove a deployment. */
static bool has_swapped_since(const struct pair *pair, const cJSON *write)
{
    return json_is(write, "live", pair->idle) && json_count(pair->service, "taskSets") > 0;
}

/* Sends the traffic to the live group if the write put it on one that a deployment has since left. */
static struct progress correct(struct run *run, struct pair *pair, const cJSON *write)
{
    const char *address = json_text(write, "address");
    struct reply route = route_describe(run->aws, address);
    const cJSON *actions = route_actions(route.body);
    if (route.error || forward_weight(actions, pair->idle) <= 0)
        return done_unless(route.error);

    bool is_wrong = has_swapped_since(pair, write);
    if (!is_wrong) {
        const struct error *error = routes_to_empty_group(run, pair, actions, &is_wrong);
        if (error)
            return failed(error);
    }
    if (!is_wrong || !pair->service)
        return done();

    run_note(run, "%s is corrected: a deployment moved the traffic while it was being written",
             route_title(route.body));
    bool keep_idle = json_count(forward_entries(actions), "") > 1;
    return look_again_unless(
        traffic_write(run, pair, address, actions_sent_to_live(pair, actions, keep_idle), NULL));
}

struct progress traffic_confirm(struct run *run, struct pair *pair)
{
    if (!traffic_has_unconfirmed_writes(run))
        return done();
    struct progress progress = await_no_shift(run, pair);
    if (!is_done(progress))
        return progress;

    struct traffic_state *state = traffic_state(run);
    json_each(write, state->written) {
        if (!*pair->live || !pair_includes(pair, json_text(write, "live")))
            continue;
        progress = await_new_route(run, correct(run, pair, write));
        if (!is_done(progress))
            return progress;
    }
    state->written = json_list();
    return done();
}
