/* What the binary does when a person runs it. */
#pragma once

/* Returns the exit status. `arguments` ends with a NULL. */
int command_line_run(int count, char *const *arguments);
