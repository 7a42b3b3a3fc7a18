#include "commands/inspection.h"

#include "services/targets.h"

const struct pair_member *inspected_member(const struct inspection *inspection, const char *group_arn)
{
    const struct pair_member *members = inspection->pair.members;
    for (const struct pair_member *member = members; member < members + 2; member++)
        if (member->group && text_equal(member->arn, group_arn))
            return member;
    return NULL;
}

struct target_counts inspected_targets(const struct inspection *inspection, const char *group_arn)
{
    struct target_counts counts = {0};
    const struct pair_member *member = inspected_member(inspection, group_arn);
    if (!member)
        return counts;
    json_each(target, targets_described(member->targets, member->group)) {
        const char *state = json_text(target, "description.TargetHealth.State");
        counts.registered++;
        if (text_equal(state, "healthy"))
            counts.healthy++;
        else if (text_equal(state, "initial"))
            counts.starting++;
        else if (target_is_ready(target, member->group))
            counts.unchecked++;
    }
    return counts;
}

enum route_role inspected_role(const struct inspection *inspection, const cJSON *route)
{
    return inspection->controller->role_of(inspection->pair.service, inspection->group, route);
}

bool lacks_deployment_group(const struct inspection *inspection)
{
    return inspection->controller->has_deployment_group && !inspection->group;
}
