/* Brings a listener or a rule that exists into line with its properties. */
#pragma once

#include "listener/job.h"

/* Whether the entry's actions mean what the template's do. */
bool actions_are_in_place(const struct job *job);
CHECKED struct progress converge_entry(struct request *req, struct job *job, const cJSON *tags);
