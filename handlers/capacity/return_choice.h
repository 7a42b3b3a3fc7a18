/* Which instance of an Auto Scaling group can be given back without costing a task its place. */
#pragma once

#include "capacity/loan.h"

struct repayment {
    struct loan loan;
    const cJSON *service_reference;
    const cJSON *service;
    const char *cluster;
    const cJSON *instances; /* all of the cluster's */
};

/* An instance's tasks, daemons aside. */
struct occupancy {
    long own; /* of the deployed service */
    long others;
    long stopping; /* told to stop, and perhaps still finishing requests */
};

CHECKED const struct error *occupancy_read(struct request *req, const struct repayment *job,
                                           const cJSON *instance, struct occupancy *found);
/* An empty instance if there is one; else one whose tasks are the service's and fit elsewhere; else NULL. */
CHECKED struct reply choose_instance_to_return(struct request *req, const struct repayment *job);
