/* A made-up resource type, events for it, and a Lambda that runs them on the scripted platform. */
#pragma once

#include "base/invocation.h"
#include "handler.h"
#include "script.h"

#define SAMPLE_STACK "arn:aws:cloudformation:us-east-1:123456789012:stack/shop/1f0e"
#define SAMPLE_FUNCTION "arn:aws:lambda:us-east-1:123456789012:function:provider:live"
#define SAMPLE_URL "https://responses.example/answer%3A1?X-Amz-Signature=feedfacecafe"
/* The first 12 digits of the SHA-256 of SAMPLE_STACK, and of "Thing". */
#define SAMPLE_OWNER "4bc3af3ffda5-7d92d02dacdd"

/* Custom::Sample. Its steps succeed at once until a test replaces them. */
extern struct resource_type sample_type;
extern const struct resource_type *const sample_types[];
extern millis function_timeout;
void sample_reset(void);

struct sample_state {
    const char *text;
    long waiting_since;
};

struct sample_state *sample_state(struct request *req);
/* Since the request first asked. */
long seconds_waited(struct request *req);

struct progress succeed_at_once(struct request *req);
struct progress wait_for_ever(struct request *req);
/* Calls CreateDeployment. */
struct progress write_once(struct request *req);
/* Calls StopDeployment. */
struct progress stop_deployment(struct request *req);
long seconds_passed(void);

/* An Update or a Delete has the id "thing-1". */
cJSON *sample_event(const char *request_type);
cJSON *terraform_event(const char *action);

struct invocation invocation_of(const char *payload);
struct invocation_result invoke(const char *payload);
/* Invokes, follows the hand-overs, checks that each keeps its deadline, and returns the only answer. */
const cJSON *answer_to_payload(const char *payload);
const cJSON *answer_to(const cJSON *event);

#define assert_success(answer) assert_string_equal(outcome_of(answer), "SUCCESS")
#define assert_failure(answer, part)              \
    do {                                          \
        const char *outcome = outcome_of(answer); \
        assert_contains(outcome, "FAILED");       \
        assert_contains(outcome, part);           \
    } while (0)
/* The Status, and the Reason when there is one. */
const char *outcome_of(const cJSON *answer);
