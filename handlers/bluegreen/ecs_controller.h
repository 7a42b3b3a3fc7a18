/* ECS's own blue/green, as a row of the table of controllers. */
#pragma once

#include "bluegreen/controller.h"

extern const struct controller ecs_controller;
