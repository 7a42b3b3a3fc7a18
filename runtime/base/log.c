#include "base/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/encoding.h"
#include "base/secrets.h"
#include "json.h"

enum {
    LONGEST_MESSAGE = 16384
};

static const char *const level_names[] = {"DEBUG", "INFO", "WARN", "ERROR", "FATAL"};
static char current_request_id[128] = "-";
static char current_stack[129];
static void (*diversion)(enum log_level level, const char *message);

void log_divert(void (*receive)(enum log_level level, const char *message))
{
    diversion = receive;
}

void log_set_request_id(const char *request_id)
{
    (void)snprintf(current_request_id, sizeof current_request_id, "%s", request_id);
    log_set_stack("");
}

void log_set_stack(const char *name)
{
    (void)snprintf(current_stack, sizeof current_stack, "%s", name);
}

static bool is_wanted(enum log_level level)
{
    const char *threshold = getenv("AWS_LAMBDA_LOG_LEVEL");
    for (size_t i = 0; i < COUNT_OF(level_names); i++)
        if (text_equal_any_case(threshold, level_names[i]))
            return level >= i;
    return level >= LOG_INFO || text_equal_any_case(threshold, "TRACE");
}

static const char *timestamp(void)
{
    struct timespec now;
    struct tm utc;
    char seconds[32];
    clock_gettime(CLOCK_REALTIME, &now);
    (void)strftime(seconds, sizeof seconds, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    return text_format("%s.%03ldZ", seconds, now.tv_nsec / 1000000);
}

static const char *entry(enum log_level level, const char *message)
{
    if (text_equal_any_case(getenv("AWS_LAMBDA_LOG_FORMAT"), "JSON"))
        return json_print(json_of("timestamp", timestamp(), "level", level_names[level], "requestId",
                                  current_request_id, "stack", text_or(current_stack, "-"), "message",
                                  message));
    /* A line break in a user's text would otherwise start an entry of the user's own making. */
    return text_escape_controls(text_format("%s %s %s [%s] %s", timestamp(), current_request_id,
                                            level_names[level], text_or(current_stack, "-"), message));
}

void log_line(enum log_level level, const char *format, ...)
{
    if (!is_wanted(level))
        return;

    va_list arguments;
    va_start(arguments, format);
    const char *message = text_shorten(secrets_hide(text_vformat(format, arguments)), LONGEST_MESSAGE);
    va_end(arguments);
    if (diversion) {
        diversion(level, message);
        return;
    }
    (void)puts(utf8_repair(entry(level, message)));
    (void)fflush(stdout);
}
