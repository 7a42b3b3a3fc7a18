#include "resources/listener/actions.h"

#include "numbers.h"
#include "services/forward.h"

cJSON *actions_absorb(const cJSON *described)
{
    cJSON *actions = json_list();
    json_each(action, described)
        json_push(actions, schema_absorb(action_properties, action));
    return actions;
}

const char *actions_secret(const cJSON *actions)
{
    return json_text(json_find(actions, "Type", "authenticate-oidc"), "AuthenticateOidcConfig.ClientSecret");
}

const char *actions_client(const cJSON *actions)
{
    return json_text(json_find(actions, "Type", "authenticate-oidc"), "AuthenticateOidcConfig.ClientId");
}

static cJSON *entries_beside_pair(const struct pair *pair, const cJSON *actions)
{
    cJSON *others = json_list();
    json_each(entry, forward_entries(actions))
        if (!pair_includes(pair, json_text(entry, "TargetGroupArn")))
            json_push(others, entry);
    return others;
}

static cJSON *comparable_forward(const struct pair *pair, const cJSON *actions)
{
    cJSON *entries = entries_beside_pair(pair, actions);
    if (pair_is_in_actions(pair, actions))
        entries_set_weight(entries, "the pair", pair_weight(pair, actions));
    cJSON *weights = json_object();
    json_each(entry, entries_scaled_to_fit(entries))
        json_set(weights, target_group_name(json_text(entry, "TargetGroupArn")), json_get(entry, "Weight"));
    /* A lone destination gets everything, whatever its weight. */
    if (json_count(weights, "") == 1)
        json_set_int(weights, json_first(weights)->string, 1);

    cJSON *comparable = json_with("weights", weights);
    if (forward_has_group_stickiness(actions))
        json_set(comparable, "stickiness",
                 json_get(forward_action(actions), "ForwardConfig.TargetGroupStickinessConfig"));
    return comparable;
}

static cJSON *with_order(const cJSON *actions)
{
    cJSON *ordered = json_copy(actions);
    long order = 0;
    json_each_editable(action, ordered) {
        order++;
        if (json_get(action, "Order"))
            order = json_int(action, "Order");
        if (json_count(actions, "") > 1)
            json_set_int(action, "Order", order);
    }
    return ordered;
}

static cJSON *without_secret(const cJSON *action)
{
    cJSON *copy = json_copy(action);
    cJSON *oidc = json_edit(copy, "AuthenticateOidcConfig");
    json_set(oidc, "ClientSecret", NULL);
    json_set(oidc, "UseExistingClientSecret", NULL);
    return copy;
}

static cJSON *comparable(const struct pair *pair, const cJSON *actions)
{
    const cJSON *ordered = with_order(actions);
    cJSON *list = json_list();
    json_each(action, ordered) {
        const cJSON *meaning = action;
        if (json_is(action, "Type", "forward"))
            meaning = comparable_forward(pair, actions);
        else if (json_is(action, "Type", "authenticate-oidc"))
            meaning = without_secret(action);
        cJSON *item = json_push(list, meaning);
        long rank = 0;
        json_each(other, ordered)
            rank += json_int(other, "Order") < json_int(action, "Order");
        json_set_int(item, "Order", rank);
    }
    return list;
}

bool actions_alike(const struct pair *pair, const cJSON *one, const cJSON *other)
{
    return json_alike(comparable(pair, one), comparable(pair, other));
}

static cJSON *comparable_login(const cJSON *actions)
{
    cJSON *login = without_secret(login_action(actions));
    json_set(login, "Order", NULL);
    return login;
}

bool actions_have_same_login(const cJSON *one, const cJSON *other)
{
    if (!actions_have_login(one) || !actions_have_login(other))
        return false;
    return json_alike(comparable_login(one), comparable_login(other));
}

struct split split_to_keep(const struct pair *pair, const cJSON *current, bool moves_to_live,
                           bool allows_zero_weight)
{
    struct split split = {forward_weight(current, pair->live), forward_weight(current, pair->idle)};
    if (moves_to_live || (split.live <= 0 && split.idle <= 0))
        split = (struct split){1, 0};

    long no_traffic = allows_zero_weight ? 0 : NOT_IN_ACTION;
    if (split.live <= 0)
        split.live = no_traffic;
    if (split.idle <= 0)
        split.idle = no_traffic;
    return split;
}

/* Beside other groups the template decides the pair's share, and the busier group gets all of it. */
static struct split split_of_share(struct split split, long share)
{
    if (split.idle > split.live)
        return (struct split){smaller_of(split.live, 0), share};
    return (struct split){share, smaller_of(split.idle, 0)};
}

static cJSON *entries_to_write(const struct pair *pair, const cJSON *actions, struct split split)
{
    cJSON *entries = entries_beside_pair(pair, actions);
    if (!pair_is_in_actions(pair, actions))
        return entries;
    if (!json_is_empty(entries))
        split = split_of_share(split, pair_weight(pair, actions));
    entries_set_weight(entries, pair->live, split.live);
    entries_set_weight(entries, pair->idle, split.idle);
    return entries;
}

cJSON *actions_to_write(const struct pair *pair, const cJSON *actions, struct split split)
{
    cJSON *request = json_list();
    json_each(action, with_order(actions))
        json_push(request, schema_to_api(action_properties, action, API_QUERY));
    return actions_with_entries(request, entries_to_write(pair, actions, split));
}
