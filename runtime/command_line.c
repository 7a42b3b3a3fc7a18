#include "command_line.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/json_reader.h"
#include "base/secrets.h"
#include "cfn/catalogue.h"
#include "cfn/event.h"
#include "cfn/validation.h"
#include "cli/execute.h"
#include "cli/printable.h"
#include "cli/terminal.h"

enum {
    EXIT_OK,
    EXIT_INVALID,
    EXIT_USAGE
};

static const char usage[] =
    "cfn-bluegreen " CFN_BLUEGREEN_VERSION
    ": CloudFormation custom resources for ECS blue/green deployments.\n"
    "\n"
    "Usage: cfn-bluegreen status --cluster NAME [--service NAME]\n"
    "         show where a service's traffic goes and what is wrong, or a line for each service; only reads\n"
    "       cfn-bluegreen repair --cluster NAME --service NAME [--yes]\n"
    "         point routes that go to the idle group at the live one; without --yes, only show the plan\n"
    "\n"
    "  --application NAME  the CodeDeploy application; by default it is searched for\n"
    "  --region NAME       by default AWS_REGION, or else the AWS CLI's\n"
    "  --profile NAME      use this AWS CLI profile, and not the environment's credentials\n"
    "  --json              print the report as JSON\n"
    "\n"
    "Exit status: 0 nothing fails, 1 something fails or was not repaired, 2 wrong use, 3 could not be read.\n"
    "\n"
    "This is also an AWS Lambda custom runtime. Lambda starts it from a layer or from a function's code,\n"
    "with AWS_LAMBDA_RUNTIME_API set. To install it in an account, run ./install.sh --bucket NAME from the\n"
    "release bundle, or ./build.sh deploy --bucket NAME from a checkout.\n"
    "\n"
    "Usage: cfn-bluegreen OPTION\n"
    "  --check FILE  validate an event, or just its ResourceType and ResourceProperties, and print the\n"
    "                properties as read (- for standard input)\n"
    "  --describe    print every resource type's properties and attributes as JSON\n"
    "  --version     print the version\n"
    "  --help        print this\n";

static int print(FILE *stream, const char *text, int status)
{
    return fprintf(stream, "%s%s", text, *text_after_last(text, '\n') ? "\n" : "") < 0 ? EXIT_INVALID
                                                                                       : status;
}

static const struct error *read_file(const char *path, struct buffer *content)
{
    FILE *file = text_equal(path, "-") ? stdin : fopen(path, "rb");
    if (!file)
        return error_new("Cannot read %s: %s.", path, strerror(errno));
    char chunk[4096];
    for (size_t size; content->length < HTTP_REPLY_LIMIT && (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        buffer_add_bytes(content, chunk, size);
    const struct error *error = ferror(file) ? error_new("Cannot read %s: %s.", path, strerror(errno)) : NULL;
    (void)fclose(file);
    return error;
}

/* By the table, since a short secret cannot be told from the text around it. */
static void blank_secrets(const struct property *table, cJSON *object)
{
    for (const struct property *row = table; row->name; row++) {
        cJSON *value = json_edit(object, row->name);
        if (value && row->flags & SECRET)
            json_set_text(object, row->name, "[hidden]");
        else if (row->members && !cJSON_IsArray(value))
            blank_secrets(row->members, value);
        else if (row->members)
            json_each(item, value)
                blank_secrets(row->members, (cJSON *)item);
    }
}

static const struct error *flaw_of_json(struct buffer *content)
{
    const char *flaw =
        json_read(buffer_text(content), content->length, (struct json_rules){.depth = JSON_DEPTH_LIMIT}).flaw;
    return flaw ? error_new("The event %s.", flaw) : NULL;
}

static struct validated check_event(const char *path)
{
    struct buffer content = {0};
    const struct error *error = read_file(path, &content);
    if (error)
        return (struct validated){.error = error};
    struct event event = event_read(buffer_text(&content), content.length);
    bool is_bare = *event.resource_type && !*event.response_url && !json_get(event.json, "tf");
    error = is_bare ? flaw_of_json(&content) : event.flaw;
    if (error)
        return (struct validated){.error = error};
    const struct resource_type *type = catalogue_find(resource_types, event.resource_type);
    if (!type)
        return (struct validated){.error = catalogue_unknown(resource_types, event.resource_type)};
    struct validated validated = validate(type, event.properties, (struct home){"", "", ""});
    blank_secrets(type->properties, (cJSON *)validated.properties);
    return validated;
}

static int check(const char *path)
{
    struct validated validated = check_event(path);
    if (validated.error)
        return print(stderr, secrets_hide(validated.error->message), EXIT_INVALID);
    return print(stdout, secrets_hide(json_print(validated.properties)), EXIT_OK);
}

int command_line_run(int count, char *const *arguments)
{
    const char *option = count > 0 ? arguments[0] : "";
    if (command_named(option))
        return (int)terminal_run(command_named(option), arguments + 1, usage);
    if (count == 1 && text_is_one_of(option, TEXTS("--help", "-h")))
        return print(stdout, usage, EXIT_OK);
    if (count == 1 && text_equal(option, "--version"))
        return print(stdout, "cfn-bluegreen " CFN_BLUEGREEN_VERSION, EXIT_OK);
    if (count == 1 && text_equal(option, "--describe"))
        return print(stdout, json_print(catalogue_describe(resource_types)), EXIT_OK);
    if (count == 2 && text_equal(option, "--check"))
        return check(arguments[1]);
    const char *complaint = "";
    if (count > 0)
        complaint = text_format("cfn-bluegreen: wrong use of '%s'\n\n", printable(option));
    return print(stderr, text_format("%s%s", complaint, usage), EXIT_USAGE);
}
