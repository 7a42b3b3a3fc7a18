/* A command that comes as a direct invocation of the function. */
#pragma once

#include "base/invocation.h"

bool invocation_is_command(const struct invocation *invocation);
/* The response: the report with an ExitStatus, or else an Error with one. */
const char *invoke_command(const struct platform *platform, const struct invocation *invocation);
/* The response for a command that could not run to its end. */
const char *invoke_failure(const char *message);
/* When the worker must have answered, for a response to reach the caller. */
millis invoke_deadline(const struct invocation *invocation);
