#include "cli/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/arguments.h"
#include "cli/credentials.h"
#include "cli/execute.h"
#include "cli/printable.h"
#include "steps/schedule.h"

#define ERASE_LINE "\r\033[K"

enum {
    LONGEST_PROGRESS_LINE = 79
};

/* Each note then replaces the one before, and none is left above the report. */
static bool notes_are_fleeting;
static bool shows_progress_line;

static bool obeys_escapes(int file)
{
    return isatty(file) && !text_equal(getenv("TERM"), "dumb");
}

static void erase_progress_line(void)
{
    if (shows_progress_line)
        (void)fputs(ERASE_LINE, stderr);
    shows_progress_line = false;
}

static void show_log_message(enum log_level level, const char *message)
{
    erase_progress_line();
    shows_progress_line = level == LOG_INFO && notes_are_fleeting;
    if (shows_progress_line)
        (void)fputs(text_shorten(printable(message), LONGEST_PROGRESS_LINE), stderr);
    else
        (void)fprintf(stderr, "%s\n", printable(message));
}

/* Before any answer, a failure to connect means a mistyped region or no network, so it is not retried. */
static struct http_response send_or_give_up(const struct http_request *request)
{
    static bool has_connected;
    struct http_response response = real_platform.send(request);
    if (response.outcome != HTTP_NOT_SENT)
        has_connected = true;
    if (!has_connected)
        response.outcome = HTTP_HOPELESS;
    return response;
}

static enum exit_status complain(const char *message, enum exit_status status)
{
    (void)fprintf(stderr, "cfn-bluegreen: %s\n", printable(message));
    return status;
}

static enum exit_status print(const char *text, enum exit_status status)
{
    if (fputs(text, stdout) < 0 || fflush(stdout) != 0)
        return complain("The report could not be written.", EXIT_STATUS_NOT_READ);
    return status;
}

static const struct error *execute(const struct command *command, struct command_request *request)
{
    struct platform platform = real_platform;
    platform.send = send_or_give_up;
    struct aws aws;
    const struct error *error = aws_of_person(&platform, request->region, request->profile, &aws);
    if (error)
        return error;

    request->program = program_invocation_name;
    /* The notes of a command that writes are its record. */
    notes_are_fleeting = obeys_escapes(STDERR_FILENO) && !request->yes;
    log_divert(show_log_message);
    error = command_execute(command, request, aws, NEVER);
    erase_progress_line();
    return error;
}

enum exit_status terminal_run(const struct command *command, char *const *words, const char *usage)
{
    struct arguments arguments;
    const struct error *error = arguments_read(command, words, &arguments);
    if (error)
        return complain(text_format("%s See --help.", error->message), EXIT_STATUS_WRONG_USE);
    if (arguments.wants_help)
        return print(usage, EXIT_STATUS_OK);

    struct command_request *request = &arguments.request;
    error = execute(command, request);
    if (error)
        return complain(error->message, EXIT_STATUS_NOT_READ);
    if (arguments.wants_json)
        return print(text_format("%s\n", json_print(request->report)), request->exit_status);
    bool in_colour = obeys_escapes(STDOUT_FILENO) && !text_or(getenv("NO_COLOR"), NULL);
    return print(command->render(request->report, in_colour), request->exit_status);
}
