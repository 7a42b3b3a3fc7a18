/* The phases that make sure that the old targets can be spared, and then deregister them. */
#pragma once

#include "resources/registration/change.h"

CHECKED struct progress await_healthy_targets(void *subject);
CHECKED struct progress deregister_old_targets(void *subject);
