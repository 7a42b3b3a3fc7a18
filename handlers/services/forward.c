#include "services/forward.h"

#include "text.h"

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
    json_set(config, "TargetGroups", entries);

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
