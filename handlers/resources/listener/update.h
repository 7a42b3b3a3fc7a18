/* Brings a listener or a rule that exists into line with its properties. */
#pragma once

#include "resources/listener/job.h"

/* Finds out whether the idle group is missing from the actions, in a case where it has to be attached. */
CHECKED const struct error *route_lacks_idle_group(struct job *job, bool *answer);
CHECKED struct progress route_update(struct job *job, const cJSON *tags);
