/* One line for each entry on standard output, as text or as the JSON that Lambda can filter by level. */
#pragma once

#include "text.h"

enum log_level {
    LOG_DEBUG,
    LOG_INFO,
    LOG_WARN,
    LOG_ERROR
};

void log_set_request_id(const char *request_id);
/* Each line names this stack, until the next request id. */
void log_set_stack(const char *name);
/* From now on each message goes to this function, and no longer to standard output. */
void log_divert(void (*receive)(enum log_level level, const char *message));
void log_line(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);
