#include "cli/arguments.h"

#include <string.h>

static bool *flag_named(const struct command *command, struct arguments *arguments, const char *word)
{
    if (text_equal(word, "--json"))
        return &arguments->wants_json;
    if (text_is_one_of(word, TEXTS("--help", "-h")))
        return &arguments->wants_help;
    if (text_equal(word, "--yes") && command->may_write)
        return &arguments->request.yes;
    return NULL;
}

static const char **value_named(struct command_request *request, const char *name)
{
    const struct {
        const char *name;
        const char **value;
    } options[] = {
        {"--cluster", &request->cluster},         {"--service", &request->service},
        {"--application", &request->application}, {"--region", &request->region},
        {"--profile", &request->profile},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (text_equal(options[i].name, name))
            return options[i].value;
    return NULL;
}

/* Reads "--name=value", or "--name" and the word after it, and leaves `word` at the last word used. */
static const struct error *read_value(const struct command *command, struct command_request *request,
                                      char *const **word)
{
    const char *name = text_field(**word, '=', 0);
    const char **value = value_named(request, name);
    if (!value)
        return error_new("%s does not take '%s'.", command->name, **word);
    if (**value)
        return error_new("%s is given twice.", name);

    const char *equals = strchr(**word, '=');
    const char *following = (*word)[1];
    if (equals) {
        *value = text_trim(equals + 1);
    } else if (following && !text_starts_with(following, "--")) {
        *value = text_trim(following);
        (*word)++;
    }
    if (!**value)
        return error_new("%s needs a value.", name);
    return NULL;
}

const struct error *arguments_read(const struct command *command, char *const *words,
                                   struct arguments *arguments)
{
    struct command_request *request = &arguments->request;
    *arguments = (struct arguments){
        .request = {.cluster = "", .service = "", .application = "", .region = "", .profile = ""}};
    for (char *const *word = words; *word; word++) {
        bool *flag = flag_named(command, arguments, *word);
        if (flag) {
            *flag = true;
            continue;
        }
        const struct error *error = read_value(command, request, &word);
        if (error)
            return error;
    }

    if (arguments->wants_help)
        return NULL;
    if (!*request->cluster)
        return error_new("%s needs --cluster NAME.", command->name);
    if (!*request->service && command->needs_service)
        return error_new("%s needs --service NAME.", command->name);
    return NULL;
}
