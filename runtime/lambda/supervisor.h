/*
 * Runs invocations in a worker process, so that a crash or a hang there still leaves somebody to answer.
 * The worker stays for the next invocation, with its connections, and is replaced when it is lost.
 */
#pragma once

#include <sys/types.h>

#include "base/invocation.h"

struct supervisor {
    const char *(*work)(const struct invocation *invocation); /* runs in the worker */
    pid_t worker;                                             /* 0 while there is none */
    int channel;
};

/* A worker that has not reported by the deadline is killed. */
struct work_report supervisor_run(struct supervisor *supervisor, const struct invocation *invocation,
                                  millis deadline);
void supervisor_stop(struct supervisor *supervisor);
