#include "resources/association/anchor.h"

#include "bluegreen/attach.h"
#include "bluegreen/traffic.h"
#include "numbers.h"
#include "resources/common/ownership.h"
#include "services/routes.h"

#define ANCHOR_TAG OUR_TAG("anchor")

bool is_tagged_as_anchor(const cJSON *tags)
{
    return json_get(tags, ANCHOR_TAG) != NULL;
}

const struct error *anchor_create(struct request *req, const struct pair *pair, const char *listener,
                                  long priority)
{
    cJSON *tags = ownership_bare_tags(req);
    json_set_text(tags, ANCHOR_TAG, "true");
    cJSON *input = json_of("ListenerArn", listener);
    json_set_int(input, "Priority", priority);
    json_set(input, "Conditions", anchor_conditions());
    json_set(input, "Actions", anchor_actions(pair));
    json_set(input, "Tags", tags_to_list(tags));
    /* Whoever has just taken the priority, perhaps a duplicate of this request, shows at the next look. */
    struct reply created = reply_unless(elb(req->aws, "CreateRule", input), "PriorityInUse");
    if (created.body)
        traffic_note_new_route(req->run, pair, json_text(created.body, "Rules.0.RuleArn"),
                               json_get(input, "Actions"));
    return created.error;
}

static struct reply find_anchor(struct request *req, const struct pair *pair, const cJSON *routes)
{
    json_each(route, routes) {
        if (!route_is_anchor_shaped(route) || !pair_is_in_actions(pair, route_actions(route)))
            continue;
        struct reply tags = tags_read(req->aws, route_address(route));
        if (tags.error)
            return tags;
        if (is_tagged_as_anchor(tags.body) && is_owned_in_stack(tags.body, req->owner))
            return reply_of(route);
    }
    return reply_of(NULL);
}

const struct error *anchor_move(struct request *req, const struct pair *pair, const char *listener)
{
    struct reply routes = routes_of_listener(req->aws, listener);
    if (routes.error)
        return routes.error;
    struct reply anchor = find_anchor(req, pair, routes.body);
    if (!anchor.body)
        return anchor.error;

    long present = json_int(anchor.body, "Priority");
    long wanted = json_int(req->properties, "Priority");
    if (wanted == 0)
        wanted = larger_of(present, highest_free_priority(routes.body));
    if (wanted == present)
        return NULL;
    return rule_set_priority(req->aws, route_address(anchor.body), wanted);
}
