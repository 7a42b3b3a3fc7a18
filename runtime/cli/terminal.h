/* A command at a terminal: its report on standard output, and all else on standard error. */
#pragma once

#include "command.h"

/* `words` follow the command's name, and end with a NULL. `usage` is what --help prints. */
enum exit_status terminal_run(const struct command *command, char *const *words, const char *usage);
