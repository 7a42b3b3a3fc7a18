/* A listener's or rule's actions, as a template gives them and as they are written. No call to AWS. */
#pragma once

#include "bluegreen/pair.h"
#include "schema.h"

extern const struct property action_properties[];
#define ACTIONS_PROPERTY(name)                                                            \
    {                                                                                     \
        name, PROPERTY_OBJECT, REQUIRED | LIST | LOCAL,                                   \
            .max_items = 5, .members = action_properties,                                 \
            .doc = "A forward to either group of the pair means \"to whichever is live\"" \
    }
void actions_check(const cJSON *actions, const char *path, struct mistakes *mistakes);

/* Described actions, in the shape of validated ones. */
cJSON *actions_absorb(const cJSON *described);
/* Whether two lists mean the same, whichever group of the pair has the traffic. Secrets are not compared. */
bool actions_alike(const struct pair *pair, const cJSON *one, const cJSON *other);
bool actions_have_same_login(const cJSON *one, const cJSON *other);
/* Of the OIDC action; "" for none. */
const char *actions_client(const cJSON *actions);
const char *actions_secret(const cJSON *actions);

/* How the pair's traffic is split. An entry is NOT_IN_ACTION when it is to be left out. */
struct split {
    long live;
    long idle;
};

/* The split that leaves the traffic where the current actions send it, or moves it to the live group. */
struct split split_to_keep(const struct pair *pair, const cJSON *current, bool moves_to_live,
                           bool allows_zero_weight);
/* The template's actions as a request. */
cJSON *actions_to_write(const struct pair *pair, const cJSON *actions, struct split split);
