/* Whether a cluster has room for a release's tasks beside those that run there now. */
#pragma once

#include "bluegreen/capacity/fit.h"
#include "bluegreen/capacity/spec.h"
#include "bluegreen/pair.h"
#include "bluegreen/release.h"

struct room {
    bool is_limited; /* false on Fargate, under managed scaling, or when the spec does not ask */
    const struct pair *pair;
    long wanted;            /* tasks */
    const cJSON *instances; /* that they may be placed on */
    struct demand demand;
    struct fit fit;
};

CHECKED const struct error *room_survey(struct run *run, const struct capacity_spec *spec,
                                        const struct pair *pair, const struct release *release,
                                        struct room *room);
bool room_is_short(const struct room *room);
/* A sentence that says what is missing, and how many instances would make up for it. */
const char *room_shortfall(const struct room *room);
