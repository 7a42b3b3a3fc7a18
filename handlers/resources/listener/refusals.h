/* The updates of a listener or a rule that would lose traffic or a login. */
#pragma once

#include "resources/listener/job.h"

/* Why the route's actions must not be changed as the request asks, or NULL. */
CHECKED const struct error *objection_to_update(const struct job *job);
