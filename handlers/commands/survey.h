/* The services that a command is about, with what can be read for many of them at once. */
#pragma once

#include "command.h"

struct survey {
    struct run *run;
    bool is_of_one_service;
    const cJSON *services;      /* described, and all blue/green */
    const cJSON *groups;        /* their deployment groups */
    const cJSON *target_groups; /* as many of theirs as batches could describe */
    cJSON *routes;              /* by load balancer, once read */
};

/* A name that matches nothing is an error that says so. */
CHECKED const struct error *survey_read(const struct command_request *request, struct survey *survey);
/* The references of a service's target groups: only the live one's, if its deployment group is missing. */
cJSON *surveyed_pair(const cJSON *service, const cJSON *group);
/* NULL when there is none. */
CHECKED struct reply surveyed_target_group(const struct survey *survey, const char *reference);
/* Each route has its listener's title. */
CHECKED struct reply surveyed_routes(struct survey *survey, const char *load_balancer);
