#include "bluegreen/agreement.h"

#include "services/routes.h"
#include "state.h"

enum {
    SECONDS_FOR_READS_TO_AGREE = 30
};

struct agreement_state {
    long doubted_since;
};

static struct agreement_state *agreement_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("since", struct agreement_state, doubted_since),
        {0},
    };
    return run_state(run, (struct saved_struct){"agreement", sizeof(struct agreement_state), fields});
}

/* The idle group has targets only while the service runs two releases, and then the live one has some too. */
static const struct error *targets_contradict_service(struct aws *aws, struct pair *pair, bool *answer)
{
    struct reply idle = pair_targets(aws, pair, pair->idle);
    if (json_is_empty(idle.body))
        return idle.error;
    struct reply live = pair_targets(aws, pair, pair->live);
    *answer = json_count(service_task_sets(pair->service), "") < 2 || json_is_empty(live.body);
    return live.error;
}

static const struct error *routes_contradict_targets(struct aws *aws, const struct pair *pair, bool *answer)
{
    struct reply routes = pair_routes(aws, pair);
    *answer =
        routes_send_traffic_to(routes.body, pair->idle) && !routes_send_traffic_to(routes.body, pair->live);
    return routes.error;
}

static const struct error *is_contradicted(struct aws *aws, struct pair *pair, bool *answer)
{
    if (pair->live_is_a_guess)
        return NULL;
    if (pair->service_shows_live)
        return targets_contradict_service(aws, pair, answer);
    return routes_contradict_targets(aws, pair, answer);
}

struct progress await_agreement(struct run *run, struct pair *pair)
{
    bool is_in_doubt = false;
    const struct error *error = is_contradicted(run->aws, pair, &is_in_doubt);
    if (error)
        return failed(error);
    struct agreement_state *state = agreement_state(run);
    if (!is_in_doubt) {
        state->doubted_since = 0;
        return done();
    }
    if (!run_may_wait(run, &state->doubted_since, SECONDS_FOR_READS_TO_AGREE))
        return done();
    return again("ECS and the load balancer to agree that %s is live", target_group_name(pair->live));
}

void warn_if_live_is_a_guess(struct run *run, const struct pair *pair)
{
    if (pair->live_is_a_guess && pair->service)
        run_warn(run,
                 "Neither service %s nor the targets show which group is live, so this write rests on the "
                 "guess that it is %s. Once the service has tasks, check with: cfn-bluegreen status "
                 "--cluster %s --service %s",
                 service_title(pair->service_ref), target_group_name(pair->live), pair->service_ref.cluster,
                 pair->service_ref.name);
}
