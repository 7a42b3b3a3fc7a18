/* The phases that find the run's deployment, or make it. */
#pragma once

#include "bluegreen/deploy/context.h"

CHECKED struct progress find_own_deployment(void *subject);
CHECKED struct progress choose_release(void *subject);
CHECKED struct progress create_deployment(void *subject);
