#include "bluegreen/logins.h"

#include "bluegreen/findings.h"
#include "services/deployment_group.h"
#include "services/forward.h"
#include "services/routes.h"
#include "state.h"

enum {
    SECONDS_TO_CONFIRM_A_LOSS = 5
};

struct logins_state {
    cJSON *routes;   /* [{listener, address}] of those that had a login */
    long checked_at; /* when they were first looked at after the rollback */
    long missed_at;  /* when one was first seen without it */
};

static struct logins_state *logins_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("routes", struct logins_state, routes),
        SAVED("checkedAt", struct logins_state, checked_at),
        SAVED("missedAt", struct logins_state, missed_at),
        {0},
    };
    return run_state(run, (struct saved_struct){"logins", sizeof(struct logins_state), fields});
}

static struct reply routes_to_check(struct aws *aws, const char *listener)
{
    if (!*listener || is_on_network_load_balancer(listener))
        return reply_of(NULL);
    return reply_unless(routes_of_listener(aws, listener), "ListenerNotFound");
}

bool logins_are_noted(struct run *run)
{
    return !json_is_empty(logins_state(run)->routes);
}

const struct error *logins_note(struct run *run, const cJSON *group)
{
    if (logins_are_noted(run))
        return NULL;
    struct pair pair = pair_named(group_target_groups(group), group_service(group));
    cJSON *noted = json_list();
    for (const char *const *listener = TEXTS(group_production_listener(group), group_test_listener(group));
         *listener; listener++) {
        struct reply routes = routes_to_check(run->aws, *listener);
        if (routes.error)
            return downgrade_denial_to_warning(run, routes.error);
        json_each(route, routes.body)
            if (actions_have_login(route_actions(route)) && pair_is_in_actions(&pair, route_actions(route)))
                json_push(noted, json_of("listener", *listener, "address", route_address(route)));
    }
    logins_state(run)->routes = noted;
    return NULL;
}

/* The titles of the noted routes that still forward, but without a login. */
static struct reply routes_left_open(struct aws *aws, const cJSON *noted)
{
    cJSON *titles = json_list();
    json_each(listener, json_distinct(json_pluck(noted, "listener"), "")) {
        struct reply routes = routes_to_check(aws, json_text(listener, ""));
        if (routes.error)
            return routes;
        json_each(route, routes.body)
            if (json_find(noted, "address", route_address(route)) &&
                !actions_have_login(route_actions(route)))
                json_push_text(titles, route_title(route));
    }
    return reply_of(titles);
}

struct progress logins_verify(struct run *run)
{
    struct logins_state *state = logins_state(run);
    struct reply open = routes_left_open(run->aws, state->routes);
    if (open.error)
        return failed(error_explain(open.error, "The routes' logins could not be checked after a rollback."));
    if (json_is_empty(open.body)) {
        /* A picture from before the rollback would show the logins too. */
        if (logins_are_noted(run) && run_may_wait(run, &state->checked_at, SECONDS_FOR_A_CHANGE_TO_SHOW))
            return with_pause(again("the load balancer to show the routes' logins"), 5);
        *state = (struct logins_state){.routes = json_list()};
        return done();
    }
    if (run_may_wait(run, &state->missed_at, SECONDS_TO_CONFIRM_A_LOSS))
        return again("the load balancer to show the routes' logins");

    state->routes = json_list();
    return failed(
        error_new("A LOGIN IS GONE since CodeDeploy rolled back, so anyone can get through: %s. Put it "
                  "back now. A Custom::BlueGreenListener or its rule does so when any property changes, such "
                  "as a tag; OIDC needs its ClientSecret for that. First run continue-update-rollback on the "
                  "root stack if it is in UPDATE_ROLLBACK_FAILED, or rollback-stack if in UPDATE_FAILED.",
                  json_join(open.body, "; ")));
}
