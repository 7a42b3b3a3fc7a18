/* A service's report: the JSON that --json prints, and from which the text is made. */
#pragma once

#include "command.h"
#include "commands/inspection.h"

cJSON *service_report(const struct command_request *request, const struct inspection *inspection);
bool report_fails(const cJSON *report);
/* {Arn, Name, Role, Weights} */
cJSON *route_report(const struct inspection *inspection, const cJSON *route);
/* By target group ARN. */
cJSON *weights_report(const cJSON *actions);
