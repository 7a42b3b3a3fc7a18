/*
 * CreateDeployment takes no idempotency token and no tags, so each of our deployments is recognised by the
 * start of its description. This is a stored format:
 *
 *   cfn-bluegreen:1 owner=O kind=release request=R operation=P from=F to=T was=web:7 at=80:web by=d-A | text
 */
#pragma once

#include "json.h"

#define MARKER_RELEASE "release"
#define MARKER_RESTORE "restore"

/* Every member is "" when absent. */
struct marker {
    const char *owner;
    const char *kind;    /* a restore is the deployment that a stack's rollback makes */
    const char *request; /* hashes of the request id and of the stack operation, */
    const char *operation;
    const char *from; /* and of the template's old and new release */
    const char *to;
    const char *was; /* the task definition that it replaces; only ":revision" when the family is very long */
    const char *at;  /* its port and container; left out when the name is very long */
    const char *by;  /* the deployment that had put that one there */
};

/* At most 256 characters: the user's text is cut to fit. */
const char *marker_print(struct marker marker, const char *user_description);
struct marker marker_parse(const char *description);
/* CodeDeploy's own rollbacks have none, whatever they copy from the deployment that they take back. */
struct marker marker_of(const cJSON *rollout);
