/* Each command is defined in the file of its name. */
#pragma once

#include "command.h"

extern const struct command status_command;
extern const struct command repair_command;
