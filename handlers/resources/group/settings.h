/* The properties of Custom::EcsDeploymentGroup, and the requests they come to. Nothing here calls AWS. */
#pragma once

#include "handler.h"

extern const struct property group_properties[];
void group_check_properties(const cJSON *properties, struct mistakes *mistakes);
/* The one check that needs to know the Region. */
CHECKED const struct error *group_check_topics(const struct aws *aws, const cJSON *properties);

/* All of the settings, in the shape of CodeDeploy's API. */
cJSON *group_settings(const cJSON *properties);
/*
 * The members of those that differ from a described group. A rollback gives the properties that it reverts,
 * and leaves alone what they did not change: repairing that drift may be what made their Update fail.
 */
cJSON *group_changes(const cJSON *properties, const cJSON *group, const cJSON *reverted);
