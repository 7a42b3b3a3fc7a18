/* How many more tasks a cluster's instances can take. It is counted for each, since totals overstate it. */
#pragma once

#include "json.h"

/* What one task reserves. */
struct demand {
    long cpu;
    long memory;
    const cJSON *ports; /* fixed host ports, as "tcp/80" */
    bool one_per_instance;
};

struct demand demand_of(const cJSON *task_definition, const cJSON *service);

struct fit {
    long tasks;            /* that fit now */
    long per_new_instance; /* that an empty instance like the largest would take; 0 for none */
    const char *shortage;  /* "memory", "CPU and memory", ...; "" when there are no instances */
};

/* The instances are as instance_digest gives them. One that has "hosts" set already runs one of the service's
 * tasks. */
struct fit fit_count(const struct demand *demand, const cJSON *instances, long wanted);
/* Takes one task's room from the instance, if it has that much. */
bool fit_place(const struct demand *demand, cJSON *instance);
/* How many instances of that size make up for the tasks that do not fit; 0 when no number would. */
long fit_more_instances(struct fit fit, long wanted);
