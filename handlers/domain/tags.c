#include "domain/tags.h"

const struct property tag_properties[] = {
    {"Key", PROPERTY_TEXT, REQUIRED, .max = 128, .doc = "Not starting with `aws:` or `cfn-bluegreen:`"},
    {"Value", PROPERTY_TEXT, VERBATIM, .max = 256, .fallback = "", .doc = "The tag's value"},
    {0},
};

void tags_check(const cJSON *properties, struct mistakes *mistakes)
{
    const cJSON *tags = json_get(properties, "Tags");
    json_each(tag, tags) {
        const char *key = json_text(tag, "Key");
        if (text_starts_with(key, OUR_TAG("")) || text_starts_with(key, "aws:"))
            mistakes_add(mistakes, "Tags", "cannot have the key '%s', whose prefix is reserved", key);
        if (*key && json_find(tags, "Key", key) != tag)
            mistakes_add(mistakes, "Tags", "has the key '%s' twice", key);
    }
}

cJSON *tags_from_list(const cJSON *list)
{
    cJSON *tags = json_object();
    json_each(tag, list)
        json_set_text(tags, json_text(tag, "Key"), json_text(tag, "Value"));
    return tags;
}

cJSON *tags_to_list(const cJSON *tags)
{
    cJSON *list = json_list();
    json_each(tag, tags)
        json_push(list, json_of("Key", tag->string, "Value", json_text(tag, "")));
    return list;
}

static bool is_codedeploys(const char *arn)
{
    return text_equal(text_field(arn, ':', 2), "codedeploy");
}

static cJSON *addressed_to(const char *arn, const char *member, const cJSON *value)
{
    cJSON *input = is_codedeploys(arn) ? json_of("ResourceArn", arn)
                                       : json_with("ResourceArns", json_list_of(json_string(arn)));
    json_set(input, member, value);
    return input;
}

struct reply tags_read(struct request *req, const char *arn)
{
    const char *path = is_codedeploys(arn) ? "Tags" : "TagDescriptions.0.Tags";
    cJSON *list = json_list();
    /* Paged by hand: this one call spells its token unlike the rest of CodeDeploy. */
    for (const cJSON *token = NULL;;) {
        const cJSON *input = addressed_to(arn, "NextToken", token);
        struct reply page = is_codedeploys(arn) ? codedeploy(req->aws, "ListTagsForResource", input)
                                                : elb(req->aws, "DescribeTags", input);
        if (page.error)
            return page;
        json_push_all(list, json_get(page.body, path));
        token = json_get(page.body, "NextToken");
        if (json_is_empty(token))
            return reply_of(tags_from_list(list));
    }
}

static const struct error *add(struct request *req, const char *arn, const cJSON *tags)
{
    if (json_is_empty(tags))
        return NULL;
    const cJSON *input = addressed_to(arn, "Tags", tags_to_list(tags));
    return (is_codedeploys(arn) ? codedeploy(req->aws, "TagResource", input)
                                : elb(req->aws, "AddTags", input))
        .error;
}

static const struct error *drop(struct request *req, const char *arn, const cJSON *keys)
{
    if (json_is_empty(keys))
        return NULL;
    const cJSON *input = addressed_to(arn, "TagKeys", keys);
    return (is_codedeploys(arn) ? codedeploy(req->aws, "UntagResource", input)
                                : elb(req->aws, "RemoveTags", input))
        .error;
}

long tags_counted(const cJSON *tags)
{
    long counted = 0;
    json_each(tag, tags)
        counted += !text_starts_with(tag->string, "aws:");
    return counted;
}

const struct error *tags_write(struct request *req, const char *arn, const cJSON *current,
                               const cJSON *wanted)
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
    const struct error *error = needs_room ? drop(req, arn, removed) : add(req, arn, changed);
    if (error)
        return error;
    return needs_room ? add(req, arn, changed) : drop(req, arn, removed);
}
