/* CodeDeploy, as a row of the table of controllers. */
#pragma once

#include "bluegreen/controller.h"

extern const struct controller codedeploy_controller;
