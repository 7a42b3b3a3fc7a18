/* Text from AWS or from a user, made fit for a terminal: on one line, and without secrets. */
#pragma once

#include "json.h"

/* White space becomes a space. Anything else that a terminal would obey is spelled out, as in "\x1b". */
const char *printable(const char *text);
/* A copy in which every text and member name is printable. */
cJSON *printable_json(const cJSON *node);
