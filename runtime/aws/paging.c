/* Lists that take several calls. */
#include "aws/services.h"
#include "base/arena.h"

/* Moves the items, since copying every page would double what a long list costs. */
static void take_items(cJSON *all, const cJSON *page)
{
    cJSON *source = cJSON_IsArray(page) ? (cJSON *)page : NULL;
    while (json_first(source))
        cJSON_AddItemToArray(all, cJSON_DetachItemFromArray(source, 0));
}

struct reply aws_list(struct aws *aws, enum aws_service service, const char *operation, const cJSON *input,
                      const char *member)
{
    const struct service *paging = service_of(service);
    cJSON *request = input ? json_copy(input) : json_object();
    cJSON *all = json_list();
    for (;;) {
        struct reply page = aws_call(aws, service, operation, request);
        if (page.error)
            return page;
        take_items(all, json_get(page.body, member));

        const char *token = json_text(page.body, paging->page_reply);
        if (!*token)
            return reply_of(all);
        if (json_is(request, paging->page_request, token))
            return reply_error(error_new("%s:%s keeps returning the same page.", paging->name, operation));
        json_set_text(request, paging->page_request, token);
    }
}

static const cJSON *digest_and_release(const struct aws_batch_call *call, const cJSON *items,
                                       struct arena_mark mark)
{
    cJSON *digests = json_list();
    json_each(item, items)
        json_push(digests, call->digest(item));
    return json_parse(arena_release_except(mark, json_print(digests)));
}

struct reply aws_describe(struct aws *aws, const struct aws_batch_call *call, const cJSON *input,
                          const cJSON *ids)
{
    cJSON *all = json_list();
    json_each(batch, json_batches(ids, call->batch_size)) {
        struct arena_mark mark = arena_mark();
        cJSON *request = input ? json_copy(input) : json_object();
        json_set(request, call->ids_member, batch);
        struct reply items =
            reply_part(aws_call(aws, call->service, call->operation, request), call->result_member);
        if (items.error)
            return items;
        take_items(all, call->digest ? digest_and_release(call, items.body, mark) : items.body);
    }
    return reply_of(all);
}
