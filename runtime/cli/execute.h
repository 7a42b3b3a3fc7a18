/* Running a command, whether it came from a terminal or through Lambda. */
#pragma once

#include "aws/client.h"
#include "command.h"

/* NULL when there is none of that name. */
const struct command *command_named(const char *name);

/* On success the request holds its report, which is safe to show. */
CHECKED const struct error *command_execute(const struct command *command, struct command_request *request,
                                            struct aws aws, millis deadline);
