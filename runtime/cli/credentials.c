#include "cli/credentials.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/secrets.h"

enum {
    LONGEST_OUTPUT = 65536,
    LONGEST_COMPLAINT = 400
};

struct cli_result {
    int spawn_error; /* an errno, or 0 if it ran */
    bool has_succeeded;
    const char *output;
    const char *complaint;
};

static const char *read_and_close(int file)
{
    static char bytes[LONGEST_OUTPUT];
    ssize_t size = pread(file, bytes, sizeof bytes, 0);
    (void)close(file);
    if (size <= 0)
        return "";
    return text_trim(text_slice(bytes, (size_t)size));
}

/* Runs `aws configure ...` without a shell. A terminal stays attached to it, for a prompt or a login link. */
static struct cli_result aws_configure(const char *const *words, const char *profile)
{
    const char *line[8] = {"aws", "configure"};
    size_t count = 2;
    while (*words)
        line[count++] = *words++;
    if (*profile) {
        line[count++] = "--profile";
        line[count] = profile;
    }

    int output = memfd_create("output", MFD_CLOEXEC);
    int complaint = memfd_create("complaint", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error && !isatty(STDERR_FILENO))
        error = posix_spawn_file_actions_adddup2(&actions, complaint, STDERR_FILENO);
    pid_t child = 0;
    if (!error)
        error = posix_spawnp(&child, line[0], &actions, NULL, (char *const *)line, environ);
    posix_spawn_file_actions_destroy(&actions);

    int status = 0;
    bool has_ended = !error && waitpid(child, &status, 0) == child;
    return (struct cli_result){error, has_ended && status == 0, read_and_close(output),
                               read_and_close(complaint)};
}

static const struct error *no_credentials(struct cli_result result, const char *profile)
{
    const char *problem = "No AWS credentials";
    if (*profile)
        problem = text_format("No AWS credentials for profile %s", profile);
    if (result.spawn_error == ENOENT && *profile)
        return error_new("%s: --profile needs AWS CLI v2 on the PATH.", problem);
    if (result.spawn_error == ENOENT)
        return error_new("%s: export AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or install AWS CLI v2.",
                         problem);
    if (result.spawn_error)
        return error_new("%s: aws could not be run (%s).", problem, strerror(result.spawn_error));
    if (text_contains(result.complaint, "Invalid choice"))
        return error_new("%s: this AWS CLI is too old to export them. Install the current v2.", problem);
    if (*result.complaint)
        return error_new("%s. The AWS CLI says: %s", problem,
                         text_shorten(result.complaint, LONGEST_COMPLAINT));
    return error_new("%s: aws configure export-credentials gave none.", problem);
}

static bool is_complete(struct credentials credentials)
{
    return text_or(credentials.key_id, NULL) && text_or(credentials.secret, NULL);
}

static const struct error *export_credentials(const char *profile, struct credentials *credentials)
{
    struct cli_result result = aws_configure(TEXTS("export-credentials", "--format", "process"), profile);
    const cJSON *exported = json_parse(result.output);
    *credentials =
        (struct credentials){json_text(exported, "AccessKeyId"), json_text(exported, "SecretAccessKey"),
                             json_text(exported, "SessionToken")};
    secrets_add(credentials->token);
    secrets_add(credentials->secret);
    secrets_add(credentials->key_id);
    if (!result.has_succeeded || !is_complete(*credentials))
        return no_credentials(result, profile);
    return NULL;
}

static const char *configured_region(const char *profile)
{
    struct cli_result result = aws_configure(TEXTS("get", "region"), profile);
    if (!result.has_succeeded)
        return "";
    return result.output;
}

const struct error *aws_of_person(const struct platform *platform, const char *region, const char *profile,
                                  struct aws *aws)
{
    *aws = aws_from_environment(platform, "", NULL);
    aws->is_a_person = true;
    if (*profile || !is_complete(aws->credentials)) {
        const struct error *error = export_credentials(profile, &aws->credentials);
        if (error)
            return error;
    }

    aws->region = text_or(region, text_trim(aws->region));
    if (!*aws->region)
        aws->region = configured_region(profile);
    if (!*aws->region)
        return error_new("No AWS region: give --region, or export AWS_REGION.");
    if (aws->region[strspn(aws->region, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        return error_new("'%s' is not the name of a region, such as us-east-1.", aws->region);
    return NULL;
}
