#include "bluegreen/live_images.h"

#include "numbers.h"
#include "services/ecs.h"
#include "services/task_definition.h"

enum {
    MOST_REVISIONS_SEARCHED = 10
};

/* Reads task definitions, each only once, and keeps the first error. */
struct definitions {
    struct aws *aws;
    cJSON *containers; /* by the definition's name */
    const struct error *error;
};

static const cJSON *containers_of(struct definitions *definitions, const char *name)
{
    if (definitions->error || !text_or(name, NULL))
        return NULL;
    if (!json_member(definitions->containers, name)) {
        struct reply definition = task_definition_describe(definitions->aws, name);
        definitions->error = definition.error;
        json_set(definitions->containers, name, json_get(definition.body, "containerDefinitions"));
    }
    return json_member(definitions->containers, name);
}

/* "" when the definition has no such container. */
static const char *image_in(struct definitions *definitions, const char *name, const char *container)
{
    return json_text(json_find(containers_of(definitions, name), "name", container), "image");
}

static bool attempt_was_replacing(struct definitions *definitions, struct image_sources sources,
                                  const char *container)
{
    const char *live = image_in(definitions, sources.live, container);
    return text_equal(image_in(definitions, sources.attempt_replaced, container), live) &&
           !text_equal(image_in(definitions, sources.attempted, container), live);
}

/* A container that is new, and has the image of one that is gone, has only been renamed. */
static const char *earlier_name(struct definitions *definitions, struct image_sources sources,
                                const cJSON *container)
{
    const char *name = json_text(container, "name");
    if (*image_in(definitions, sources.earlier, name))
        return name;
    json_each(earlier, containers_of(definitions, sources.earlier)) {
        bool is_gone = !*image_in(definitions, sources.wanted, json_text(earlier, "name"));
        if (is_gone && json_is(earlier, "image", json_text(container, "image")))
            return json_text(earlier, "name");
    }
    return name;
}

struct reply images_to_keep(struct aws *aws, struct image_sources sources)
{
    sources.earlier = text_or(sources.earlier, sources.wanted);
    if (!*sources.live || text_is_one_of(sources.live, TEXTS(sources.wanted, sources.earlier)))
        return reply_of(NULL);

    struct definitions definitions = {.aws = aws, .containers = json_object()};
    cJSON *kept = json_list();
    json_each(container, containers_of(&definitions, sources.wanted)) {
        const char *name = json_text(container, "name");
        const char *wanted = json_text(container, "image");
        const char *old_name = earlier_name(&definitions, sources, container);
        const char *live = text_or(image_in(&definitions, sources.live, name),
                                   image_in(&definitions, sources.live, old_name));
        if (!*live || text_equal(live, wanted))
            continue;
        bool is_meant_to_change = !text_equal(wanted, image_in(&definitions, sources.earlier, old_name));
        if (!is_meant_to_change && !attempt_was_replacing(&definitions, sources, old_name))
            json_push(kept, json_of("name", name, "live", live, "wanted", wanted));
    }
    if (definitions.error)
        return reply_error(definitions.error);
    return reply_of(kept);
}

const char *kept_images_summary(const cJSON *kept)
{
    struct buffer summary = {0};
    json_each(each, kept)
        buffer_add_item(&summary, "; ",
                        text_format("container %s runs %s, where the template has %s",
                                    json_text(each, "name"), json_text(each, "live"),
                                    json_text(each, "wanted")));
    return buffer_text(&summary);
}

/* RegisterTaskDefinition takes no idempotency token, so a copy is recognised by being the same in all. */
static struct reply find_copy(struct aws *aws, const char *original, const cJSON *copy)
{
    const char *family = task_definition_family(original);
    const char *name = "";
    struct reply candidate = task_definition_as_request(aws, family, &name);
    long revision = task_definition_revision(name);
    long oldest = larger_of(task_definition_revision(original) + 1, revision - MOST_REVISIONS_SEARCHED);
    for (;;) {
        /* ECS answers so for a revision that has been deleted. */
        candidate = reply_unless(candidate, TASK_DEFINITION_NOT_FOUND);
        if (candidate.error)
            return candidate;
        if (json_alike(candidate.body, copy))
            return reply_of(json_string(name));
        if (--revision < oldest)
            return reply_of(NULL);
        candidate = task_definition_as_request(aws, text_format("%s:%ld", family, revision), &name);
    }
}

struct reply definition_with_images(struct run *run, const char *wanted, const cJSON *kept)
{
    struct reply original = task_definition_as_request(run->aws, wanted, &wanted);
    if (original.error)
        return original;
    if (!original.body)
        return reply_error(
            error_new("Task definition %s is inactive, so it is not copied; register it again.", wanted));
    cJSON *copy = json_copy(original.body);
    json_each_editable(container, json_get(copy, "containerDefinitions")) {
        const cJSON *keeper = json_find(kept, "name", json_text(container, "name"));
        if (keeper)
            json_set(container, "image", json_get(keeper, "live"));
    }

    struct reply name = find_copy(run->aws, wanted, copy);
    if (reply_is_empty(name))
        name = task_definition_register(run->aws, copy);
    if (name.body)
        run_note(run, "%s is a copy of %s that keeps the live images: %s", json_text(name.body, ""), wanted,
                 kept_images_summary(kept));
    return name;
}
