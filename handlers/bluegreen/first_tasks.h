/* Following a new service's first tasks, which no deployment watches. */
#pragma once

#include "services/ecs.h"
#include "step.h"

/* Done when they run and their targets are healthy. Fails after so many have stopped; 0 is for no limit. */
CHECKED struct progress await_first_tasks(struct run *run, struct service_ref ref, long max_failed_tasks);
