/* Reads the hand-over payload of release 0.1.0, so that a request can outlast an upgrade of the function. */
#include "handler.h"

cJSON *hand_over_from_version_1(const cJSON *payload)
{
    cJSON *migrated = json_copy(payload);
    cJSON *state = json_set(migrated, "State", json_object());
    cJSON *stack = json_set(state, "stack", json_object());
    json_set(stack, "phase", json_get(payload, "Stack"));
    json_set(stack, "updated", json_get(payload, "StackUpdated"));
    json_set(stack, "checked", json_get(payload, "StackChecked"));
    json_set(state, "loose", json_with("keys", json_get(payload, "State")));
    return migrated;
}
