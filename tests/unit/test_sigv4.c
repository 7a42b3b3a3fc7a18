#include <glob.h>

#include "aws/sigv4.h"
#include "suite.h"

static const struct credentials example = {"AKIDEXAMPLE", "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY", NULL};
static const char timestamp[] = "20150830T123600Z";

static const char *authorization(const char *service, struct sigv4_request request, cJSON *headers)
{
    json_set_text(headers, "X-Amz-Date", timestamp);
    request.headers = headers;
    request.region = "us-east-1";
    request.service = service;
    request.timestamp = timestamp;
    return sigv4_authorization(&request, &example);
}

TEST(timestamps_are_utc)
{
    assert_string_equal(sigv4_timestamp(1440938160999), timestamp);
}

TEST(a_plain_request_is_signed_as_aws_documents)
{
    struct sigv4_request request = {"GET", "/", "", .body = ""};
    assert_string_equal(authorization("service", request, json_of("Host", "example.amazonaws.com")),
                        "AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20150830/us-east-1/service/aws4_request, "
                        "SignedHeaders=host;x-amz-date, "
                        "Signature=5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31");
}

TEST(a_json_call_with_a_token_is_signed_as_botocore_signs_it)
{
    struct sigv4_request request = {"POST", "/", "", .body = "{\"applicationName\":\"app\"}"};
    cJSON *headers = json_of("Host", "codedeploy.us-east-1.amazonaws.com", "X-Amz-Security-Token",
                             "TOKEN/a+b=", "Content-Type", "application/x-amz-json-1.1", "X-Amz-Target",
                             "CodeDeploy_20141006.GetApplication");
    assert_contains(authorization("codedeploy", request, headers),
                    "Signature=e7c6241c24a15826bf4b62ecb50f02d98a11759801d6cbffe349f8d385146d96");
}

TEST(invoke_by_arn_has_its_path_encoded_twice_as_botocore_does)
{
    struct sigv4_request request = {
        "POST",
        "/2015-03-31/functions/arn%3Aaws%3Alambda%3Aus-east-1%3A123456789012%3Afunction%3Afn/invocations",
        "Qualifier=%24LATEST", .body = "{}"};
    cJSON *headers = json_of("Host", "lambda.us-east-1.amazonaws.com", "X-Amz-Security-Token",
                             "TOKEN/a+b=", "X-Amz-Invocation-Type", "Event");
    assert_contains(authorization("lambda", request, headers),
                    "Signature=e721434f1fe444d2d49112eb654f9ce397aca9edf7283dec93afe419e5ecaab0");
}

TEST(dot_segments_leave_no_trace_in_the_canonical_path)
{
    struct sigv4_request request = {"GET", "/a/longer/..//./", "", .body = ""};
    assert_string_equal(text_field(sigv4_canonical_request(&request), '\n', 1), "/a/");
}

/* A name may repeat, and a line that starts with a space continues a value. */
static cJSON *headers_in(const char *request)
{
    cJSON *headers = json_object();
    cJSON *last = NULL;
    for (int number = 1; *text_field(request, '\n', number); number++) {
        const char *line = text_field(request, '\n', number);
        const char *name = text_field(line, ':', 0);
        if (*line == ' ')
            cJSON_SetValuestring(last, text_format("%s\n%s", json_text(last, ""), line));
        else
            last = cJSON_AddStringToObject(headers, name, line + strlen(name) + 1);
    }
    return headers;
}

static void check_case(const char *folder, const cJSON *context)
{
    const char *text = file_text(text_format("%s/request.txt", folder));
    const char *first_line = text_field(text, '\n', 0);
    const char *method = text_field(first_line, ' ', 0);
    const char *target = text_slice(first_line + strlen(method) + 1,
                                    strlen(first_line) - strlen(method) - strlen("  HTTP/1.1"));
    const char *gap = strstr(text, "\n\n");
    struct sigv4_request request = {method, text_field(target, '?', 0), text_field(target, '?', 1),
                                    .body = gap ? gap + 2 : ""};

    cJSON *headers = headers_in(text);
    if (!json_flag(context, "omit_session_token"))
        json_set(headers, "X-Amz-Security-Token", json_get(context, "credentials.token"));
    if (json_flag(context, "sign_body"))
        json_set_text(headers, "X-Amz-Content-Sha256", text_digest(request.body, 64));
    assert_contains(text_format("%s: %s", folder, authorization("service", request, headers)),
                    text_format("Signature=%s", file_text(text_format("%s/header-signature.txt", folder))));
}

/* Only S3 signs a path without normalising it, and nothing here signs for S3: those cases are left out. */
TEST(aws_own_suite_passes)
{
    glob_t folders;
    assert_int_equal(glob(text_format("%s/*-*", vectors_folder("sigv4")), 0, NULL, &folders), 0);
    long checked = 0;
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        const cJSON *context = json_parse(file_text(text_format("%s/context.json", folders.gl_pathv[i])));
        if (json_flag(context, "normalize")) {
            check_case(folders.gl_pathv[i], context);
            checked++;
        }
    }
    globfree(&folders);
    assert_int_equal(checked, 31);
}
