#include "steps/saved_state.h"

#include "arena_alloc.h"
#include "state.h"

/* A struct that a step has asked for, and may have changed. */
struct loaded_struct {
    struct saved_struct layout;
    char *bytes;
    struct loaded_struct *next;
};

static int choice_named(const char *const *choices, const char *name)
{
    for (int i = 0; choices[i]; i++)
        if (text_equal(choices[i], name))
            return i;
    return 0;
}

static cJSON *copy_of_list(const cJSON *list)
{
    if (!cJSON_IsArray(list))
        return json_list();
    return json_copy(list);
}

static void load_field(const struct saved_field *field, const cJSON *value, void *member)
{
    switch (field->type) {
    case SAVED_FLAG:
        *(bool *)member = json_flag(value, "");
        break;
    case SAVED_NUMBER:
        *(long *)member = json_int(value, "");
        break;
    case SAVED_TEXT:
        *(const char **)member = json_text(value, "");
        break;
    case SAVED_LIST:
        *(cJSON **)member = copy_of_list(value);
        break;
    case SAVED_JSON:
        *(const cJSON **)member = value;
        break;
    case SAVED_CHOICE:
        *(int *)member = choice_named(field->choices, json_text(value, ""));
        break;
    }
}

/* A member that has its starting value is left out. */
static void save_field(const struct saved_field *field, const void *member, cJSON *saved)
{
    switch (field->type) {
    case SAVED_FLAG:
        if (*(const bool *)member)
            json_set_flag(saved, field->name, true);
        break;
    case SAVED_NUMBER:
        if (*(const long *)member != 0)
            json_set_int(saved, field->name, *(const long *)member);
        break;
    case SAVED_TEXT:
        json_set_text(saved, field->name, text_or(*(const char *const *)member, NULL));
        break;
    case SAVED_LIST:
    case SAVED_JSON:
        if (!json_is_empty(*(const cJSON *const *)member))
            json_set(saved, field->name, *(const cJSON *const *)member);
        break;
    case SAVED_CHOICE:
        if (*(const int *)member != 0)
            json_set_text(saved, field->name, field->choices[*(const int *)member]);
        break;
    }
}

void *run_state(struct run *run, struct saved_struct layout)
{
    struct loop *loop = loop_of(run);
    for (const struct loaded_struct *loaded = loop->loaded; loaded; loaded = loaded->next)
        if (text_equal(loaded->layout.name, layout.name))
            return loaded->bytes;

    struct loaded_struct *loaded = arena_alloc(sizeof *loaded);
    *loaded = (struct loaded_struct){layout, arena_alloc(layout.size), loop->loaded};
    loop->loaded = loaded;
    const cJSON *saved = json_member(loop->state, layout.name);
    for (const struct saved_field *field = layout.fields; field->name; field++)
        load_field(field, json_get(saved, field->name), loaded->bytes + field->offset);
    return loaded->bytes;
}

static cJSON *save_structs(const struct loop *loop)
{
    cJSON *state = json_object();
    json_each(untouched, loop->state)
        json_set(state, untouched->string, untouched);
    for (const struct loaded_struct *loaded = loop->loaded; loaded; loaded = loaded->next) {
        cJSON *saved = json_set(state, loaded->layout.name, json_object());
        for (const struct saved_field *field = loaded->layout.fields; field->name; field++)
            save_field(field, loaded->bytes + field->offset, saved);
        if (json_is_empty(saved))
            json_set(state, loaded->layout.name, NULL);
    }
    return state;
}

/* Undoing needs to know only whether the work was cancelled, was at fault, or could not reach AWS. */
static void save_failure(const struct error *failure, cJSON *saved)
{
    json_set_text(saved, "Failure", failure->message);
    json_set_flag(saved, "Cancelled", failure->kind == ERROR_CANCELLED);
    if (failure->kind != ERROR_CANCELLED && failure->kind != ERROR_FINAL)
        json_set_flag(saved, "OutOfReach", true);
}

static const struct error *restore_failure(const cJSON *saved)
{
    if (!json_get(saved, "Failure"))
        return NULL;
    const char *message = json_text(saved, "Failure");
    if (json_flag(saved, "OutOfReach"))
        return error_of(ERROR_UNAVAILABLE, "", message);
    if (json_flag(saved, "Cancelled"))
        return error_of(ERROR_CANCELLED, "", message);
    return error_of(ERROR_FINAL, "", message);
}

cJSON *loop_save(const struct loop *loop)
{
    cJSON *saved = json_object();
    json_set_flag(saved, "HasWritten", loop->aws.has_written);
    json_set_int(saved, "Polls", loop->polls);
    json_set_int(saved, "UnsureWrites", loop->unsure_writes);
    json_set_text(saved, "WaitingFor", loop->waiting_for);
    json_set(saved, "Warnings", loop->warnings);
    json_set(saved, "State", save_structs(loop));
    if (loop->outage_began)
        json_set_int(saved, "OutageBegan", loop->outage_began);
    if (!json_is_empty(loop->denials))
        json_set(saved, "Denials", loop->denials);
    if (loop->run.failure)
        save_failure(loop->run.failure, saved);
    return saved;
}

static cJSON *copy_of_object(const cJSON *object)
{
    if (!cJSON_IsObject(object))
        return json_object();
    return json_copy(object);
}

void loop_restore(struct loop *loop, const cJSON *saved)
{
    loop->aws.has_written = json_flag(saved, "HasWritten");
    loop->polls = json_int(saved, "Polls");
    loop->unsure_writes = json_int(saved, "UnsureWrites");
    loop->waiting_for = json_text(saved, "WaitingFor");
    loop->warnings = copy_of_list(json_get(saved, "Warnings"));
    loop->state = copy_of_object(json_get(saved, "State"));
    loop->loaded = NULL;
    loop->outage_began = json_int(saved, "OutageBegan");
    loop->denials = copy_of_object(json_get(saved, "Denials"));
    loop->run.failure = restore_failure(saved);
}

void loop_forget_all_but(struct loop *loop, const char *const *names)
{
    const cJSON *all = save_structs(loop);
    cJSON *kept = json_object();
    for (; *names; names++)
        json_set(kept, *names, json_member(all, *names));
    loop->state = kept;
    loop->loaded = NULL;
}
