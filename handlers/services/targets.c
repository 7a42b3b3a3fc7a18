#include "services/targets.h"

#include <arpa/inet.h>

#include "text.h"

bool is_ip_address(const char *text)
{
    struct in6_addr address;
    return inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1;
}

/* An IPv6 address has many spellings, and AWS need not answer with the one that it was given. */
static const char *canonical(const char *id)
{
    struct in6_addr address;
    char text[INET6_ADDRSTRLEN];
    if (inet_pton(AF_INET6, id, &address) != 1 || !inet_ntop(AF_INET6, &address, text, sizeof text))
        return id;
    return text_format("%s", text);
}

static cJSON *named(const cJSON *given, const cJSON *group)
{
    cJSON *target = json_copy(given);
    const char *name = canonical(json_text(given, "Id"));
    if (json_is(group, "TargetType", "lambda")) {
        json_set(target, "Port", NULL);
    } else {
        long port = json_int(given, "Port");
        if (port == 0)
            port = json_int(group, "Port");
        json_set_int(target, "Port", port);
        name = text_format("%s:%ld", name, port);
    }
    cJSON *item = json_of("name", name);
    json_set(item, "target", target);
    return item;
}

cJSON *targets_listed(const cJSON *targets, const cJSON *group)
{
    cJSON *all = json_list();
    json_each(target, targets)
        if (json_get(target, "Id"))
            json_push(all, named(target, group));
    return json_distinct(all, "name");
}

cJSON *targets_described(const cJSON *descriptions, const cJSON *group)
{
    cJSON *all = json_list();
    json_each(description, descriptions)
        json_set(json_push(all, named(json_get(description, "Target"), group)), "description", description);
    return all;
}

static cJSON *filtered(const cJSON *targets, const cJSON *others, bool keep_shared)
{
    const struct json_index *index = json_index(others, "name");
    cJSON *kept = json_list();
    json_each(target, targets)
        if ((json_lookup(index, json_text(target, "name")) != NULL) == keep_shared)
            json_push(kept, target);
    return kept;
}

cJSON *targets_among(const cJSON *targets, const cJSON *others)
{
    return filtered(targets, others, true);
}

cJSON *targets_except(const cJSON *targets, const cJSON *others)
{
    return filtered(targets, others, false);
}

cJSON *target_names(const cJSON *targets)
{
    return json_pluck(targets, "name");
}

bool target_is_ready(const cJSON *described, const cJSON *group)
{
    const cJSON *health = json_get(described, "description.TargetHealth");
    /* Behind a load balancer, the same reason means a zone that the load balancer does not serve. */
    if (json_is(health, "Reason", "Target.NotInUse"))
        return json_is_empty(json_get(group, "LoadBalancerArns"));
    return json_is(health, "State", "healthy") || json_is(health, "Reason", "Target.HealthCheckDisabled");
}
