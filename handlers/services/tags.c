#include "services/tags.h"

#include "services/service_writes.h"

/* How one service spells the same three calls. */
struct tagging_api {
    enum aws_service service;
    const char *read, *add, *remove;
    const char *tags_path; /* in the reply to `read` */
    const char *arn_member, *tags_member, *keys_member;
    cJSON *(*to_list)(const cJSON *tags);
};

static const struct tagging_api *api_for(const char *arn)
{
    static const struct tagging_api codedeploy = {
        .service = AWS_CODEDEPLOY,
        .read = "ListTagsForResource",
        .add = "TagResource",
        .remove = "UntagResource",
        .tags_path = "Tags",
        .arn_member = "ResourceArn",
        .tags_member = "Tags",
        .keys_member = "TagKeys",
        .to_list = tags_to_list,
    };
    static const struct tagging_api ecs = {
        .service = AWS_ECS,
        .read = "ListTagsForResource",
        .add = "TagResource",
        .remove = "UntagResource",
        .tags_path = "tags",
        .arn_member = "resourceArn",
        .tags_member = "tags",
        .keys_member = "tagKeys",
        .to_list = tags_to_ecs_list,
    };
    static const struct tagging_api load_balancing = {
        .service = AWS_ELB,
        .read = "DescribeTags",
        .add = "AddTags",
        .remove = "RemoveTags",
        .tags_path = "TagDescriptions.0.Tags",
        .arn_member = "ResourceArns",
        .tags_member = "Tags",
        .keys_member = "TagKeys",
        .to_list = tags_to_list,
    };
    if (text_equal(text_field(arn, ':', 2), "codedeploy"))
        return &codedeploy;
    if (text_equal(text_field(arn, ':', 2), "ecs"))
        return &ecs;
    return &load_balancing;
}

static struct reply call(struct aws *aws, const char *arn, const char *operation, cJSON *input)
{
    const struct tagging_api *api = api_for(arn);
    if (api->service == AWS_ELB)
        json_set(input, api->arn_member, json_list_of(json_string(arn)));
    else
        json_set_text(input, api->arn_member, arn);
    if (api->service == AWS_ECS)
        return ecs_write(aws, operation, input);
    return aws_call(aws, api->service, operation, input);
}

cJSON *tags_from_list(const cJSON *list)
{
    cJSON *tags = json_object();
    json_each(tag, list)
        json_set_text(tags, json_text(json_member_any_case(tag, "Key"), ""),
                      json_text(json_member_any_case(tag, "Value"), ""));
    return tags;
}

cJSON *tags_to_list(const cJSON *tags)
{
    cJSON *list = json_list();
    json_each(tag, tags)
        json_push(list, json_of("Key", tag->string, "Value", json_text(tag, "")));
    return list;
}

cJSON *tags_to_ecs_list(const cJSON *tags)
{
    cJSON *list = json_list();
    json_each(tag, tags)
        json_push(list, json_of("key", tag->string, "value", json_text(tag, "")));
    return list;
}

long tags_counted(const cJSON *tags)
{
    long counted = 0;
    json_each(tag, tags)
        if (!text_starts_with(tag->string, "aws:"))
            counted++;
    return counted;
}

struct reply tags_read(struct aws *aws, const char *arn)
{
    cJSON *list = json_list();
    /* Paged by hand: this one call spells its token unlike the rest of CodeDeploy. */
    for (const cJSON *token = NULL;;) {
        struct reply page = call(aws, arn, api_for(arn)->read, json_with("NextToken", token));
        if (page.error)
            return page;
        json_push_all(list, json_get(page.body, api_for(arn)->tags_path));
        token = json_get(page.body, "NextToken");
        if (json_is_empty(token))
            return reply_of(tags_from_list(list));
    }
}

static const struct error *add(struct aws *aws, const char *arn, const cJSON *tags)
{
    if (json_is_empty(tags))
        return NULL;
    return call(aws, arn, api_for(arn)->add,
                json_with(api_for(arn)->tags_member, api_for(arn)->to_list(tags)))
        .error;
}

static const struct error *drop(struct aws *aws, const char *arn, const cJSON *keys)
{
    if (json_is_empty(keys))
        return NULL;
    return call(aws, arn, api_for(arn)->remove, json_with(api_for(arn)->keys_member, keys)).error;
}

const struct error *tags_write(struct aws *aws, const char *arn, const cJSON *current, const cJSON *wanted)
{
    cJSON *changed = json_object();
    json_each(tag, wanted)
        if (!json_is(json_member(current, tag->string), "", json_text(tag, "")))
            json_set(changed, tag->string, tag);
    cJSON *removed = json_list();
    json_each(tag, current)
        if (!json_member(wanted, tag->string))
            json_push_text(removed, tag->string);

    bool needs_room = tags_counted(wanted) + json_count(removed, "") > MOST_TAGS;
    const struct error *error = NULL;
    if (needs_room)
        error = drop(aws, arn, removed);
    if (!error)
        error = add(aws, arn, changed);
    if (!error && !needs_room)
        error = drop(aws, arn, removed);
    return error;
}
