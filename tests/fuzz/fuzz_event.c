/* The input is an invocation's payload. */
#include "cfn/event.h"
#include "fuzzed_aws.h"
#include "target.h"

/* The supervisor answers from the envelope, so it must see the request that the worker sees. */
static void require_same_request(struct event whole, struct event envelope)
{
    require(whole.source == envelope.source);
    require(whole.type == envelope.type);
    require(text_equal(whole.response_url, envelope.response_url));
    if (whole.source != EVENT_CLOUDFORMATION)
        return;
    require(text_equal(whole.physical_id, envelope.physical_id));
    require(text_equal(whole.owner, envelope.owner));
    require(whole.service_timeout == envelope.service_timeout);
}

void fuzz(const char *input, size_t length)
{
    struct event event = event_read(input, length);
    require(event.flaw || event.source != EVENT_UNUSABLE);
    require(is_utf8(json_print(event.json)));
    /* The envelope skips what is nested deeper, so it may make sense of a text that is broken down there. */
    if (event.json)
        require_same_request(event, event_read_envelope(input, length));
    serve_fuzzed(input, length, "");
}
