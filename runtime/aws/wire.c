#include "aws/wire.h"

#include "aws/query.h"
#include "aws/xml.h"
#include "base/arena.h"
#include "base/encoding.h"
#include "base/json_reader.h"

struct wire_request wire_encode(const struct service *service, const char *operation, const cJSON *input)
{
    if (service->protocol == PROTOCOL_QUERY)
        return (struct wire_request){
            "/", json_of("content-type", "application/x-www-form-urlencoded; charset=utf-8"),
            query_encode(operation, service->version, input)};
    if (service->protocol == PROTOCOL_JSON)
        return (struct wire_request){"/",
                                     json_of("content-type", "application/x-amz-json-1.1", "x-amz-target",
                                             text_format("%s.%s", service->version, operation)),
                                     json_print(input)};

    const char *function = percent_encode(json_text(input, "FunctionName"), "");
    return (struct wire_request){text_format("/%s/functions/%s/invocations", service->version, function),
                                 json_of("x-amz-invocation-type", "Event"), json_text(input, "Payload")};
}

static struct reply parse_body(const struct service *service, const struct http_response *response)
{
    if (service->protocol == PROTOCOL_QUERY)
        return xml_to_json(response->body, response->length);
    if (response->length == 0)
        return reply_of(json_object());

    /* A stray character in somebody else's description is no reason to fail; a part that was cut off is. */
    struct json_reading reading =
        json_read(response->body, response->length,
                  (struct json_rules){.depth = JSON_DEPTH_LIMIT, .counts_values = true});
    if (text_contains(reading.flaw, "limit"))
        return reply_error(error_new("the reply %s", reading.flaw));
    if (!cJSON_IsObject(reading.value))
        return reply_error(error_of(ERROR_UNCERTAIN, "", "the reply is not a JSON object"));
    return reply_of(reading.value);
}

/* Whole codes are compared: CodeDeploy has many that end in LimitExceededException and are permanent. */
static bool is_throttling(long status, const char *code)
{
    static const char *const codes[] = {
        "Throttling",
        "ThrottlingException",
        "ThrottledException",
        "RequestThrottled",
        "RequestThrottledException",
        "TooManyRequestsException",
        "RequestLimitExceeded",
        "LimitExceededException",
        "PriorRequestNotComplete",
        "ResourceContention",
        NULL,
    };
    return status == 429 || text_is_one_of(code, codes);
}

static const struct error *decode_error(const cJSON *body, const struct http_response *response)
{
    const char *type = text_or(json_text(body, "__type"), json_text(response->headers, "x-amzn-errortype"));
    const char *code = text_or(json_text(body, "Error.Code"), text_after_last(text_field(type, ':', 0), '#'));
    const char *message = text_or(json_text(body, "Error.Message"),
                                  text_or(json_text(body, "message"), json_text(body, "Message")));
    const char *request_id =
        text_or(json_text(body, "RequestId"), json_text(response->headers, "x-amzn-requestid"));

    /* CodeDeploy quotes what its own role was denied under other codes; those are not the provider's lack. */
    bool denied =
        text_is_one_of(code, TEXTS("AccessDenied", "AccessDeniedException", "UnauthorizedOperation"));
    const char *description =
        text_format("%s: %s (request id %s)", text_or(code, text_format("HTTP %ld", response->status)),
                    text_or(message, "no message"), text_or(request_id, "unknown"));
    struct error *error = arena_alloc(sizeof *error);
    *error = (struct error){denied ? ERROR_DENIED : ERROR_FINAL, code, description,
                            is_throttling(response->status, code)};
    return error;
}

struct reply wire_decode(const struct service *service, const char *operation,
                         const struct http_response *response)
{
    struct reply parsed = parse_body(service, response);
    if (response->status / 100 != 2)
        return reply_error(decode_error(parsed.body, response));
    if (parsed.error || service->protocol != PROTOCOL_QUERY)
        return parsed;
    return reply_part(parsed, text_format("%sResult", operation));
}
