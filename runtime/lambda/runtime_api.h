/* Lambda's Runtime API: fetch an event, have it served, report, repeat. */
#pragma once

#include "base/invocation.h"

typedef struct invocation_result (*invocation_server)(const struct invocation *invocation);

/* Returns only when Lambda can no longer be reached. The address is "host:port". */
void runtime_api_serve(const char *address, invocation_server serve);
