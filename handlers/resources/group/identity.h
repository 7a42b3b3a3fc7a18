/* Which deployment group a request is about. */
#pragma once

#include "handler.h"

struct group_identity {
    const char *name;
    const cJSON *group; /* as described; NULL when it is yet to be made */
    const struct error *error;
};

/* The explicit name, or the derived one, which is a stored format: it is the physical id. */
const char *group_name_for(const struct request *req, const cJSON *properties);
bool group_could_have_name(const char *text);
/* Whether a described group is for the service that the properties name. */
bool group_names_service(const cJSON *group, const cJSON *properties);
bool request_changes_service(const struct request *req);

/* For a Create or an Update. A name other than the request's id is a replacement. */
struct group_identity group_identify(struct request *req);
/* The group of that name in the properties' application; NULL when there is none. */
CHECKED struct reply group_describe_in(struct request *req, const cJSON *properties, const char *name);
/* The application's group for the properties' service, whatever its name; NULL when there is none. */
CHECKED struct reply group_of_service_in(struct request *req, const cJSON *properties);
