/* The properties of Custom::EcsDeployment. */
#pragma once

#include "schema.h"

extern const struct property deployment_properties[];
