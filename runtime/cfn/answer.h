/* The response that CloudFormation waits for. */
#pragma once

#include "cfn/verdict.h"

enum {
    ANSWER_SIZE_LIMIT = 4096
};

/* Reason and Warnings are cut until it fits. A success that still does not fit becomes a failure. */
const char *answer_body(const struct event *event, struct verdict verdict);
CHECKED const struct error *answer_check_url(const char *url);
CHECKED const struct error *answer_deliver(const struct platform *platform, const char *url, const char *body,
                                           millis deadline);
