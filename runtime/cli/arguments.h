/* The options that follow a command's name. */
#pragma once

#include "command.h"

struct arguments {
    struct command_request request;
    bool wants_json;
    bool wants_help;
};

/* `words` ends with a NULL. The error says how the command was wrongly used. */
CHECKED const struct error *arguments_read(const struct command *command, char *const *words,
                                           struct arguments *arguments);
