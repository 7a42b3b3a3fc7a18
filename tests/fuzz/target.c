#include "target.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/encoding.h"
#include "base/secrets.h"

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets the signature
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    arena_init();
    setenv("AWS_REGION", "us-east-1", true);
    setenv("AWS_ACCESS_KEY_ID", "AKIDEXAMPLE", true);
    setenv("AWS_SECRET_ACCESS_KEY", "the-secret-access-key", true);
    setenv("AWS_SESSION_TOKEN", "the-session-token", true);
    setenv("AWS_LAMBDA_LOG_LEVEL", "FATAL", false);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct arena_mark mark = arena_mark();
    fuzz(text_slice((const char *)bytes, length), length);
    secrets_forget();
    arena_release(mark);
    return 0;
}

void report_broken(const char *property, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, property);
    abort();
}

bool is_utf8(const char *text)
{
    return text_equal(utf8_repair(text), text);
}

const cJSON *require_sound_answer(const char *body)
{
    require(body && strlen(body) <= 4096 && is_utf8(body));
    const cJSON *answer = json_parse(body);
    require(*json_text(answer, "PhysicalResourceId"));
    require(json_is(answer, "Status", "SUCCESS") ||
            (json_is(answer, "Status", "FAILED") && *json_text(answer, "Reason")));
    json_each(attribute, json_get(answer, "Data"))
        require(cJSON_IsString(attribute));
    return answer;
}
