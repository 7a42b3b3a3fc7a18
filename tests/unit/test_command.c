/* What holds for any command, whatever its step does. */
#include "cli/execute.h"
#include "sample.h"
#include "suite.h"

static struct progress update_a_service(struct command_request *request)
{
    request->report = json_of("Said\033", "\033[2J\xff");
    return done_unless(ecs(request->run->aws, "UpdateService", NULL).error);
}

static const struct error *execute(const char *name, struct command_request *request)
{
    struct command command = *command_named(name);
    command.step = update_a_service;
    struct aws aws = aws_from_environment(&scripted_platform, SAMPLE_FUNCTION, NULL);
    return command_execute(&command, request, aws, script_clock + MINUTES(1));
}

TEST(status_cannot_write_and_nor_can_repair_without_yes)
{
    assert_error(execute("status", &(struct command_request){.yes = true}), ERROR_FINAL, "only reads");
    assert_error(execute("repair", &(struct command_request){.yes = false}), ERROR_FINAL, "only reads");
    assert_int_equal(script_count("UpdateService"), 0);

    assert_null(execute("repair", &(struct command_request){.yes = true}));
    assert_int_equal(script_count("UpdateService"), 1);
}

TEST(every_name_and_text_of_a_report_is_made_printable)
{
    struct command_request request = {.yes = true};
    assert_null(execute("repair", &request));
    assert_string_equal(json_text(request.report, "Said\\x1b"), "\\x1b[2J?");
}
