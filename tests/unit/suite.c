#include "suite.h"

#include <stdio.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/secrets.h"
#include "sample.h"

enum {
    MOST_TESTS = 100
};

static struct CMUnitTest tests[MOST_TESTS];
static size_t test_count;
static struct arena_mark start;
static unsigned short seed[3];
static FILE *log_file;
static int real_output;

static int set_up(void **state)
{
    (void)state;
    start = arena_mark();
    memcpy(seed, (unsigned short[]){1, 2, 3}, sizeof seed);
    clearenv();
    setenv("AWS_REGION", "us-east-1", true);
    setenv("AWS_ACCESS_KEY_ID", "AKIDEXAMPLE", true);
    setenv("AWS_SECRET_ACCESS_KEY", "the-secret-access-key", true);
    setenv("AWS_SESSION_TOKEN", "the-session-token", true);
    setenv("AWS_LAMBDA_LOG_LEVEL", "FATAL", true);
    script_reset();
    sample_reset();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    if (log_file)
        captured_log();
    secrets_forget();
    arena_release(start);
    return 0;
}

void suite_add(const char *name, CMUnitTestFunction test)
{
    if (test_count == MOST_TESTS)
        abort();
    tests[test_count++] = (struct CMUnitTest){name, test, set_up, tear_down, NULL};
}

int main(int argc, char **argv)
{
    arena_init();
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests(argv[0], tests, test_count, NULL, NULL);
}

const char *quoted(const char *text)
{
    char *copy = text_slice(text, strlen(text));
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

cJSON *json(const char *text)
{
    cJSON *value = cJSON_Parse(quoted(text));
    if (!value)
        fail_msg("not JSON: %s", text);
    return value;
}

const char *repeated(const char *text, long times)
{
    struct buffer all = {0};
    while (times-- > 0)
        buffer_add(&all, text);
    return buffer_text(&all);
}

long random_below(long bound)
{
    return nrand48(seed) % bound;
}

const char *random_text(long most)
{
    static const char *const characters[] = {"a", "Z", "7",  " ",  "&",  "=",      "+",      "%",         "<",
                                             ">", ".", "\"", "\\", "\n", "\u00e9", "\u20ac", "\U0001f680"};
    struct buffer text = {0};
    for (long left = random_below(most + 1); left > 0; left--)
        buffer_add(&text, characters[random_below(COUNT_OF(characters))]);
    return buffer_text(&text);
}

static const char *read_and_close(FILE *file)
{
    struct buffer text = {0};
    char chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        buffer_add_bytes(&text, chunk, size);
    fclose(file);
    return buffer_text(&text);
}

const char *file_text(const char *path)
{
    FILE *file = fopen(path, "rb");
    return file ? read_and_close(file) : NULL;
}

const char *vectors_folder(const char *name)
{
    const char *folder = text_format("../shared/vectors/%s", name);
    if (access(folder, R_OK) != 0)
        skip();
    return folder;
}

void capture_log(void)
{
    setenv("AWS_LAMBDA_LOG_LEVEL", "DEBUG", true);
    fflush(stdout);
    log_file = tmpfile();
    real_output = dup(STDOUT_FILENO);
    if (!log_file || real_output < 0 || dup2(fileno(log_file), STDOUT_FILENO) < 0)
        abort();
}

const char *captured_log(void)
{
    FILE *file = log_file;
    log_file = NULL;
    dup2(real_output, STDOUT_FILENO);
    close(real_output);
    setenv("AWS_LAMBDA_LOG_LEVEL", "FATAL", true);
    return fseek(file, 0, SEEK_SET) == 0 ? read_and_close(file) : "";
}

void check_contains(const char *text, const char *part, bool expected, const char *file, int line)
{
    if (text_contains(text, part) == expected)
        return;
    print_error("expected %s\"%s\" in: %.900s\n", expected ? "" : "no ", part, text_or(text, "nothing"));
    _fail(file, line);
}

void check_error(const struct error *error, enum error_kind kind, const char *part, const char *file,
                 int line)
{
    check_contains(message_of(error), part, true, file, line);
    _assert_true(error_has_kind(error, kind), "the error is of the expected kind", file, line);
}

const char *message_of(const struct error *error)
{
    return error ? error->message : "";
}
