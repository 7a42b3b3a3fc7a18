#include "commands/commands.h"

const struct command *const commands[] = {&status_command, &repair_command, NULL};
