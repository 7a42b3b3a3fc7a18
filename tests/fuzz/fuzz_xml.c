/* The input is the body of a reply in the query protocol. */
#include "aws/query.h"
#include "aws/wire.h"
#include "aws/xml.h"
#include "target.h"

static long count_leaves(const cJSON *node)
{
    require(cJSON_IsString(node) || json_first(node));
    long leaves = cJSON_IsString(node);
    json_each(child, node)
        leaves += count_leaves(child);
    return leaves;
}

static long count_of(char wanted, const char *text)
{
    long count = 0;
    for (; *text; text++)
        count += *text == wanted;
    return count;
}

void fuzz(const char *input, size_t length)
{
    struct http_response refusal = {.status = 400, .body = input, .length = length};
    const struct error *error = wire_decode(service_of(AWS_ELB), "ModifyRule", &refusal).error;
    require(error && is_utf8(error->message));

    struct reply reply = xml_to_json(input, length);
    require(!reply.body != !reply.error);
    if (reply.error)
        return;
    require(is_utf8(json_print(reply.body)));

    /* Sent back, each leaf is one pair: none is lost, and no text adds one of its own. */
    const char *form = query_encode("Modify", "1", json_with("Root", reply.body));
    long pairs = count_leaves(reply.body) + 2;
    require(count_of('=', form) == pairs && count_of('&', form) == pairs - 1);
}
