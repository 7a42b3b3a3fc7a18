/* Reading one of a survey's services, and checking it. */
#pragma once

#include "commands/inspection.h"
#include "commands/survey.h"

CHECKED const struct error *inspect(struct survey *survey, const cJSON *service,
                                    struct inspection *inspection);
