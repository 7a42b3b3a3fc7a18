/* The phases that follow a deployment until it has done what was asked. pace.h says how often. */
#pragma once

#include "bluegreen/deploy/context.h"

CHECKED struct progress await_shift(void *subject);
CHECKED struct progress await_health(void *subject);
CHECKED struct progress await_termination(void *subject);
