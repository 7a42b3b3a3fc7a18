/* Which instance of an Auto Scaling group can be given back without costing a task its place. */
#pragma once

#include "services/ecs.h"

/* A cluster, as the borrowing service sees it. */
struct cluster_view {
    struct service_ref service_ref;
    const cJSON *service;
    const cJSON *instances; /* all of the cluster's */
    const cJSON *leaving;   /* the ids of those that other borrowers have chosen to return */
    /* Set by choose_instance_to_return: another service runs two releases, and will free the room of one. */
    bool has_deploying_neighbour;
};

/* An instance's tasks, daemons aside. */
struct occupancy {
    cJSON *movable; /* the service of each task that CodeDeploy deploys, and so is made to be replaced */
    long fixed;     /* any other task */
    long stopping;  /* told to stop, and perhaps still finishing requests */
};

long occupancy_running(const struct occupancy *tasks);
CHECKED const struct error *occupancy_read(struct aws *aws, const struct cluster_view *cluster,
                                           const cJSON *instance, struct occupancy *found);
/*
 * Of the group's members: an empty one; else one whose tasks are all movable and fit elsewhere, which has
 * "movesTasks" set; else NULL.
 */
CHECKED struct reply choose_instance_to_return(struct aws *aws, struct cluster_view *cluster,
                                               const cJSON *members);
