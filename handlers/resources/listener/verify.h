/* Whoever copies a route's actions to change its weights may write over ours with what was there before. */
#pragma once

#include "resources/listener/job.h"

/* Done once the actions that this request wrote have stood. If they have not, the update is run again. */
CHECKED struct progress verify_actions(struct job *job);
