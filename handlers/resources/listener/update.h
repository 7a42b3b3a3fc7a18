/* Brings a listener or a rule that exists into line with its properties. */
#pragma once

#include "resources/listener/job.h"

/* Whether the present actions mean what the template's do. */
bool actions_are_in_place(const struct job *job);
CHECKED struct progress route_update(struct job *job, const cJSON *tags);
