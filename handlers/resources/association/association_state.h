/* What an association remembers from one step to the next. */
#pragma once

#include "state.h"

struct association_state {
    bool has_left_old; /* an Update has detached what only its old properties name */
    bool has_claimed;  /* its claims on the listeners are written */
    cJSON *let_go;   /* "<listener> <target group>" for each claim that it had, and may since have dropped */
    long blocked_at; /* when a deployment first kept it from detaching */
};

static inline struct association_state *association_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("leftOld", struct association_state, has_left_old),
        SAVED("claimed", struct association_state, has_claimed),
        SAVED("letGo", struct association_state, let_go),
        SAVED("blockedAt", struct association_state, blocked_at),
        {0},
    };
    return run_state(run, (struct saved_struct){"association", sizeof(struct association_state), fields});
}
