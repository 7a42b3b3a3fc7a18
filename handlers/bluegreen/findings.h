/* What a check has found wrong, as values. Whoever asked for the check decides what comes of them. */
#pragma once

#include "step.h"

enum severity {
    SEVERITY_WARN,
    SEVERITY_FAIL
};

struct finding {
    const char *code; /* names the kind of finding, for programs */
    enum severity severity;
    const char *resource; /* its ARN; or its name, where it is missing or only that is known */
    const char *text;     /* what is wrong, with no full stop */
    const char *remedy;   /* what to do, to follow a semicolon; NULL when the text says it all */
    bool predicts_outage; /* a warning that Preflight: Strict makes a failure */
    struct finding *next;
};

/* Zero is an empty list. */
struct findings {
    struct finding *first;
};

#define findings_each(finding, findings) \
    for (const struct finding *finding = (findings)->first; (finding) != NULL; (finding) = (finding)->next)

/* Takes a code, a severity and a resource, and then `.text` and perhaps `.remedy`. */
#define FIND(findings, ...) findings_add(findings, (struct finding){__VA_ARGS__})

void findings_add(struct findings *findings, struct finding finding);
bool findings_include(const struct findings *findings, const char *code, const char *resource);
/* The text and the remedy as one sentence. */
const char *finding_message(const struct finding *finding);
/* The messages of that severity, with spaces between; "" for none. */
const char *findings_summary(const struct findings *findings, enum severity severity);

/* What a check's failure does. */
enum check_mode {
    CHECK_OFF,
    CHECK_WARN,
    CHECK_FAIL,
    CHECK_STRICT /* a warning that predicts an outage fails too */
};

/* A check that lacks a permission is skipped, with a warning. Any other error is returned. */
CHECKED const struct error *downgrade_denial_to_warning(struct run *run, const struct error *error);
