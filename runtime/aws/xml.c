#include "aws/xml.h"

#include <expat.h>
#include <stdlib.h>

#include "base/json_reader.h"

struct reader {
    XML_Parser parser;
    cJSON *open[JSON_DEPTH_LIMIT + 1]; /* each open element's children; NULL while it has none */
    int depth;
    long values;
    struct buffer text;
    cJSON *root;
    const char *refusal;
};

static void refuse(struct reader *reader, const char *refusal)
{
    reader->refusal = refusal;
    XML_StopParser(reader->parser, XML_FALSE);
}

static void on_doctype(void *reader, const char *name, const char *system_id, const char *public_id,
                       int subset)
{
    (void)name, (void)system_id, (void)public_id, (void)subset;
    refuse(reader, "it has a DOCTYPE");
}

static void on_start(void *context, const char *name, const char **attributes)
{
    (void)name, (void)attributes;
    struct reader *reader = context;
    if (reader->depth == JSON_DEPTH_LIMIT) {
        refuse(reader, "it is nested deeper than the limit of 32 levels");
        return;
    }
    if (++reader->values > JSON_VALUES_LIMIT) {
        refuse(reader, "it holds more than " JSON_VALUES_LIMIT_TEXT);
        return;
    }
    reader->open[++reader->depth] = NULL;
    reader->text.length = 0;
}

static void on_text(void *context, const char *text, int length)
{
    buffer_add_bytes(&((struct reader *)context)->text, text, (size_t)length);
}

/* Attaches without the copy that json_set would make: the child is new and has no other parent. */
static void add_child(cJSON **parent, const char *name, cJSON *child)
{
    bool is_entry = text_equal(name, "entry");
    if (!*parent && is_entry)
        *parent = json_with("entry", json_list());
    if (!*parent)
        *parent = text_equal(name, "member") ? json_list() : json_object();

    cJSON *first = json_first(*parent);
    if (cJSON_IsArray(*parent))
        cJSON_AddItemToArray(*parent, child);
    else if (is_entry && text_equal(first->string, "entry"))
        cJSON_AddItemToArray(first, child);
    else
        cJSON_AddItemToObject(*parent, name, child);
}

static void on_end(void *context, const char *name)
{
    struct reader *reader = context;
    if (reader->refusal)
        return;

    cJSON *value = reader->open[reader->depth--];
    if (!value)
        value = json_string(reader->text.length > 0 ? buffer_text(&reader->text) : "");
    if (reader->depth == 0)
        reader->root = value;
    else
        add_child(&reader->open[reader->depth], name, value);
}

static const struct error *unusable(const struct reader *reader)
{
    const char *why = text_or(reader->refusal, XML_ErrorString(XML_GetErrorCode(reader->parser)));
    return error_of(reader->refusal ? ERROR_FINAL : ERROR_UNCERTAIN, "",
                    text_format("the reply is not usable XML: %s", why));
}

struct reply xml_to_json(const char *xml, size_t length)
{
    struct reader reader = {.parser = XML_ParserCreate("UTF-8")};
    if (!reader.parser)
        abort();
    XML_SetUserData(reader.parser, &reader);
    XML_SetStartDoctypeDeclHandler(reader.parser, on_doctype);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader.parser, on_text);

    struct reply reply = {0};
    if (XML_Parse(reader.parser, xml, (int)length, XML_TRUE) == XML_STATUS_OK)
        reply.body = reader.root;
    else
        reply.error = unusable(&reader);
    XML_ParserFree(reader.parser);
    return reply;
}
