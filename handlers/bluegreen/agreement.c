#include "bluegreen/agreement.h"

#include "bluegreen/propagation.h"
#include "services/routes.h"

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
    if (error || !is_in_doubt)
        return done_unless(error);
    cJSON *seen = json_of("live", pair->live);
    json_set(seen, "taskSets", json_pluck(service_task_sets(pair->service), "status"));
    return await_steady(run, "the service or to its targets", seen);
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
