/* The phases that bring a service which exists into line with its properties, short of deploying. */
#pragma once

#include "resources/service/job.h"

/* Finds the deployment group. */
CHECKED struct progress find_group(void *subject);
/* Refuses, before any write, what ECS cannot change and a release that cannot be deployed. */
CHECKED struct progress check_update(void *subject);
/* Looks again for a while before it believes that a setting which the Update changes needs no write. */
CHECKED struct progress confirm_settings(void *subject);
CHECKED struct progress write_settings(void *subject);
CHECKED struct progress write_owed_count(void *subject);
