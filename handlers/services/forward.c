#include "services/forward.h"

#include "numbers.h"
#include "services/arn.h"

enum {
    HIGHEST_WEIGHT = 999
};

const cJSON *forward_action(const cJSON *actions)
{
    return json_find(actions, "Type", "forward");
}

void entries_set_weight(cJSON *entries, const char *group_arn, long weight)
{
    cJSON *entry = (cJSON *)json_find(entries, "TargetGroupArn", group_arn);
    if (weight == NOT_IN_ACTION) {
        cJSON_DetachItemViaPointer(entries, entry);
        return;
    }
    if (!entry)
        entry = json_push(entries, json_of("TargetGroupArn", group_arn));
    json_set_int(entry, "Weight", weight);
}

cJSON *entries_scaled_to_fit(const cJSON *entries)
{
    long highest = HIGHEST_WEIGHT;
    json_each(entry, entries)
        highest = larger_of(highest, json_int(entry, "Weight"));
    cJSON *scaled = json_copy(entries);
    json_each_editable(entry, scaled) {
        long weight = json_int(entry, "Weight");
        long nearest = (weight * HIGHEST_WEIGHT + highest / 2) / highest;
        if (weight > 0)
            json_set_int(entry, "Weight", larger_of(nearest, 1));
    }
    return scaled;
}

cJSON *forward_entries(const cJSON *actions)
{
    const cJSON *action = forward_action(actions);
    cJSON *entries = json_list();
    json_each(entry, json_get(action, "ForwardConfig.TargetGroups")) {
        long weight = 1;
        if (json_get(entry, "Weight"))
            weight = json_int(entry, "Weight");
        json_set_int(json_push(entries, entry), "Weight", weight);
    }
    if (json_is_empty(entries) && *json_text(action, "TargetGroupArn"))
        entries_set_weight(entries, json_text(action, "TargetGroupArn"), 1);
    return entries;
}

long forward_weight(const cJSON *actions, const char *group_arn)
{
    const cJSON *entry = json_find(forward_entries(actions), "TargetGroupArn", group_arn);
    if (!entry)
        return NOT_IN_ACTION;
    return json_int(entry, "Weight");
}

bool forward_has_group_stickiness(const cJSON *actions)
{
    return json_flag(forward_action(actions), "ForwardConfig.TargetGroupStickinessConfig.Enabled");
}

const char *forward_summary(const cJSON *actions)
{
    struct buffer weights = {0};
    json_each(entry, forward_entries(actions))
        buffer_add_item(&weights, ", ",
                        text_format("%s %ld", target_group_name(json_text(entry, "TargetGroupArn")),
                                    json_int(entry, "Weight")));
    return text_or(buffer_text(&weights), "no target group");
}

const cJSON *login_action(const cJSON *actions)
{
    json_each(action, actions)
        if (text_is_one_of(json_text(action, "Type"),
                           TEXTS("authenticate-oidc", "authenticate-cognito", "jwt-validation")))
            return action;
    return NULL;
}

bool actions_have_login(const cJSON *actions)
{
    return login_action(actions) != NULL;
}

cJSON *actions_outline(const cJSON *actions)
{
    const cJSON *entries = forward_entries(actions);
    cJSON *weights = json_object();
    json_each(entry, entries)
        json_set(weights, json_text(entry, "TargetGroupArn"), json_get(entry, "Weight"));
    /* A lone group gets everything, whatever its weight. */
    if (json_count(entries, "") == 1)
        json_set_int(weights, json_text(entries, "0.TargetGroupArn"), 1);

    cJSON *outline = json_with("types", json_pluck(actions, "Type"));
    json_set(outline, "weights", weights);
    return outline;
}

/* XML cannot tell an empty structure from an empty text, and a request may carry neither for a structure. */
static void drop_empty_members(cJSON *node)
{
    for (cJSON *member = json_first(node), *next; member; member = next) {
        next = member->next;
        drop_empty_members(member);
        if (json_is_empty(member) && !text_equal(member->string, "value"))
            cJSON_DetachItemViaPointer(node, member);
    }
}

static void set_entries(cJSON *action, const cJSON *entries)
{
    /* AWS describes a lone group both ways, and takes both only for a lone group. */
    json_set(action, "TargetGroupArn", NULL);
    cJSON *config = json_edit(action, "ForwardConfig");
    if (!config)
        config = json_set(action, "ForwardConfig", json_object());
    json_set(config, "TargetGroups", entries_scaled_to_fit(entries));

    cJSON *stickiness = json_edit(config, "TargetGroupStickinessConfig");
    if (stickiness && json_int(stickiness, "DurationSeconds") == 0)
        json_set(stickiness, "DurationSeconds", NULL);
}

cJSON *actions_with_entries(const cJSON *actions, const cJSON *entries)
{
    cJSON *writable = json_copy(actions);
    drop_empty_members(writable);
    json_each_editable(action, writable) {
        if (json_is(action, "Type", "forward"))
            set_entries(action, entries);
        /* The secret is never described, and a request must either give it or ask to keep it. */
        cJSON *oidc = json_edit(action, "AuthenticateOidcConfig");
        json_set(oidc, "UseExistingClientSecret", NULL);
        if (oidc && !json_get(oidc, "ClientSecret"))
            json_set_flag(oidc, "UseExistingClientSecret", true);
    }
    return writable;
}

cJSON *actions_with_weight(const cJSON *actions, const char *group_arn, long weight)
{
    cJSON *entries = forward_entries(actions);
    entries_set_weight(entries, group_arn, weight);
    return actions_with_entries(actions, entries);
}

cJSON *actions_for_load_balancer(const cJSON *actions, const char *arn)
{
    cJSON *writable = json_copy(actions);
    const cJSON *entries = forward_entries(actions);
    if (!is_on_network_load_balancer(arn) || json_count(entries, "") != 1)
        return writable;

    cJSON *action = (cJSON *)forward_action(writable);
    if (forward_has_group_stickiness(actions)) {
        json_set(json_edit(action, "ForwardConfig.TargetGroups.0"), "Weight", NULL);
        return writable;
    }
    json_set(action, "ForwardConfig", NULL);
    json_set_text(action, "TargetGroupArn", json_text(entries, "0.TargetGroupArn"));
    return writable;
}
