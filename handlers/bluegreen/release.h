/* A release is what a deployment puts in place. Nothing here calls AWS. */
#pragma once

#include "json.h"

/* What is left out is "", 0 or NULL. The two JSON members have the shape that they have in an AppSpec. */
struct release {
    const char *task_definition; /* "family:revision" */
    const char *container_name;  /* the container that gets the traffic */
    long container_port;
    const cJSON *network; /* {Subnets, SecurityGroups, AssignPublicIp} */
    const char *platform_version;
    const cJSON *strategy; /* [{CapacityProvider, Base, Weight}] */
};

/*
 * From a service, a task set or the Properties of an AppSpec, which differ only in letter case, and the
 * object that names the container. Either may be NULL.
 */
struct release release_described(const cJSON *settings, const cJSON *load_balancer);
/* What the service's PRIMARY task set runs. */
struct release release_in_service(const cJSON *service);
/* The release, with whatever it leaves out taken from the other. */
struct release release_completed(struct release release, struct release defaults);
/* Whether deploying the release would change anything. What it leaves out stays as it is. */
bool release_differs(struct release release, struct release live);
