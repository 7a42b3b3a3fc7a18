#include "association/attach.h"

#include "domain/forward.h"
#include "domain/traffic.h"

enum {
    HIGHEST_PRIORITY = 50000
};

cJSON *attached_actions(const struct pair *pair, const cJSON *actions, bool idle_is_empty)
{
    long live = forward_weight(actions, pair->live);
    long idle = forward_weight(actions, pair->idle);
    if (idle > 0 && live <= 0 && idle_is_empty && !pair_shares_actions(pair, actions))
        return actions_sent_to_live(pair, actions, true);
    if ((live == NOT_IN_ACTION) == (idle == NOT_IN_ACTION))
        return NULL;
    return actions_with_weight(actions, live == NOT_IN_ACTION ? pair->live : pair->idle, 0);
}

cJSON *anchor_actions(const struct pair *pair)
{
    return actions_sent_to_live(pair, json_list_of(json_of("Type", "forward")), true);
}

long highest_free_priority(const cJSON *routes)
{
    const struct json_index *taken = json_index(routes, "Priority");
    long priority = HIGHEST_PRIORITY;
    while (priority > 0 && json_lookup(taken, text_format("%ld", priority)))
        priority--;
    return priority;
}
