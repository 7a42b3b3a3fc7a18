/* While the old tasks wait to end, somebody may write an old copy of a route, which sends traffic to them
 * again. */
#pragma once

#include "bluegreen/deploy/context.h"

/* Fails once a production route has steadily forwarded to the old group, so that its tasks are kept. */
CHECKED struct progress check_old_group_is_idle(struct deploy *deploy);
