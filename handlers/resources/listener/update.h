/* Brings a listener or a rule that exists into line with its properties. */
#pragma once

#include "resources/listener/job.h"

CHECKED struct progress route_update(struct job *job, const cJSON *tags);
