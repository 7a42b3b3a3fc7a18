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
    const char *kind;      /* a restore is a deployment that reverts a release */
    const char *request;   /* a hash of the request that asked for it */
    const char *operation; /* a hash that tells apart two requests of the same id */
    const char *from;      /* a hash of the release that the owner had asked for before */
    const char *to;        /* a hash of the release that it asks for now */
    const char *was; /* the task definition that it replaces; only ":revision" when the family is very long */
    const char *at;  /* its port and container; left out when the name is very long */
    const char *by;  /* the deployment that had put that one there */
};

/* At most 256 characters: the user's text is cut to fit. */
const char *marker_print(struct marker marker, const char *user_description);
struct marker marker_parse(const char *description);
/* CodeDeploy's own rollbacks have none, whatever they copy from the deployment that they take back. */
struct marker marker_of(const cJSON *deployment);
bool is_marked_by(const cJSON *deployment, const char *owner);

/* Whether it is for the change from one release to another, both given as hashes. */
bool marker_goes(struct marker marker, const char *from, const char *to);
/* `was` as "family:revision". If it lacks the family, that is taken from the other task definition. */
const char *marker_replaced_definition(struct marker marker, const char *of_same_family);
/* The same owner wants the same change. */
bool markers_of_same_change(struct marker one, struct marker other);
/* And in the same request. */
bool markers_of_same_request(struct marker one, struct marker other);
