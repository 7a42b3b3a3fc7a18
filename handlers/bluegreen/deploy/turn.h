/* A deployment's turn in its group, and whether it is still needed when that comes. */
#pragma once

#include "bluegreen/deploy/context.h"

/* The phase. */
CHECKED struct progress await_turn(void *subject);
/* Starting over takes ten calls or so. While another deployment is waited for, most steps look only at that.
 */
CHECKED struct progress glance_at_blocker(struct deploy *deploy);
