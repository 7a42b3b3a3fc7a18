/* What a command is made of: a step (see step.h) that makes a report, and a way to show that to a person. */
#pragma once

#include "step.h"

enum exit_status {
    EXIT_STATUS_OK,
    EXIT_STATUS_FAILING, /* or a repair was not made */
    EXIT_STATUS_WRONG_USE,
    EXIT_STATUS_NOT_READ
};

struct command_request {
    /* Each text is "" when it was not given. */
    const char *cluster;
    const char *service;
    const char *application;
    bool yes;

    /* What a command line in a report needs, to work when it is pasted. */
    const char *program;
    const char *region;
    const char *profile;

    struct run *run;

    /* Set by the step that is done. A step that fails ends in EXIT_STATUS_NOT_READ. */
    const cJSON *report;
    enum exit_status exit_status;
};

struct command {
    const char *name;
    bool needs_service;
    /* Unless this and the request's `yes` are both set, the AWS client refuses every write. */
    bool may_write;
    struct progress (*step)(struct command_request *request);
    /* The report that it gets has no secrets or control characters left. */
    const char *(*render)(const cJSON *report, bool in_colour);
};

/* Every command, up to a NULL. */
extern const struct command *const commands[];
