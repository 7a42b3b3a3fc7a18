#include "bluegreen/attach.h"

#include "bluegreen/traffic.h"
#include "services/forward.h"

#define ANCHOR_SOURCE "192.0.2.0/32"

cJSON *attached_actions(const struct pair *pair, const cJSON *actions, bool idle_is_empty)
{
    long live = forward_weight(actions, pair->live);
    long idle = forward_weight(actions, pair->idle);
    bool only_idle_has_traffic = idle > 0 && live <= 0;
    if (only_idle_has_traffic && idle_is_empty && !pair_shares_actions(pair, actions))
        return actions_sent_to_live(pair, actions, true);
    if (live != NOT_IN_ACTION && idle == NOT_IN_ACTION)
        return actions_with_weight(actions, pair->idle, 0);
    if (live == NOT_IN_ACTION && idle != NOT_IN_ACTION)
        return actions_with_weight(actions, pair->live, 0);
    return NULL;
}

cJSON *anchor_conditions(void)
{
    return json_parse("[{\"Field\":\"source-ip\",\"SourceIpConfig\":{\"Values\":[\"" ANCHOR_SOURCE "\"]}}]");
}

cJSON *anchor_actions(const struct pair *pair)
{
    return actions_sent_to_live(pair, json_list_of(json_of("Type", "forward")), true);
}

bool route_is_anchor_shaped(const cJSON *route)
{
    const cJSON *sources = json_get(route, "Conditions.0.SourceIpConfig.Values");
    return json_count(sources, "") == 1 && json_has(sources, ANCHOR_SOURCE);
}
