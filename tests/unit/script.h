/* A platform whose replies are scripted and whose clock moves only when something sleeps or hangs. */
#pragma once

#include "base/platform.h"

#define SCRIPT_EPOCH SECONDS(1700000000) /* 20231114T221320Z */

struct call {
    char *operation; /* AWS's name for it, or "PUT" for the answer to CloudFormation */
    char *url;
    char *headers; /* as JSON */
    char *body;
    millis at;
};

/* What DescribeStacks says, unless it has been scripted. */
struct scripted_stack {
    const char *status;
    const char *updated;
};

extern const struct platform scripted_platform;
extern millis script_clock;
extern struct scripted_stack script_stack;

void script_reset(void);

/* An operation's replies are given in turn, and the last for ever. With none, it succeeds and says nothing.
 */
void script_response(const char *operation, struct http_response response);
void script_reply(const char *operation, long status, const char *body);
void script_json_error(const char *operation, long status, const char *code, const char *message);
void script_xml_error(const char *operation, long status, const char *code);
void script_outage(const char *operation, enum http_outcome outcome);
/* No reply comes, and the call takes all the time that it is allowed. */
void script_silence(const char *operation);

long script_count(const char *operation);
/* Counted from 0; -1 is the last. Fails the test when there is no such call. */
const struct call *script_call(const char *operation, long position);
