/* Runs a request's steps until it ends or has to be handed over. This is the worker's side. */
#pragma once

#include "base/invocation.h"
#include "cfn/verdict.h"

struct verdict engine_run(const struct platform *platform, const struct resource_type *const *types,
                          const struct invocation *invocation);
