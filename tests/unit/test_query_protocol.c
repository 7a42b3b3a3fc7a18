/* XML replies as JSON, and JSON as form bodies. */
#include "aws/query.h"
#include "aws/wire.h"
#include "aws/xml.h"
#include "base/encoding.h"
#include "suite.h"

static struct reply from_xml(const char *xml)
{
    return xml_to_json(xml, strlen(xml));
}

static const char *form_of(const cJSON *input)
{
    return query_encode("A", "1", input) + strlen("Action=A&Version=1");
}

TEST(xml_maps_to_json_without_a_schema)
{
    struct reply reply =
        from_xml("<?xml version='1.0'?><R xmlns='urn:x'>\n <List>\n <member> a </member><member/></List>"
                 "<Map><entry><key>k</key><value>&lt;&#xe9;<![CDATA[&]]></value></entry></Map>"
                 "<!-- note --><None/></R>");
    assert_json(reply.body, "{'List':[' a ',''],'Map':{'entry':[{'key':'k','value':'<\u00e9&'}]},'None':''}");
}

TEST(a_doctype_and_deep_nesting_are_refused)
{
    assert_error(from_xml("<!DOCTYPE R [<!ENTITY e 'x'>]><R>&e;</R>").error, ERROR_FINAL, "DOCTYPE");
    assert_null(from_xml(text_format("%s%s", repeated("<a>", 32), repeated("</a>", 32))).error);
    assert_error(from_xml(text_format("%s<a/>%s", repeated("<a>", 32), repeated("</a>", 32))).error,
                 ERROR_FINAL, "limit of 32 levels");
}

TEST(garbled_xml_yields_no_part_of_itself)
{
    for (const char *const *xml = TEXTS("", "<R><a>1</a>", "<R>\xff</R>", "<R/><R/>", "{}"); *xml; xml++) {
        assert_error(from_xml(*xml).error, ERROR_UNCERTAIN, "not usable XML");
        assert_null(from_xml(*xml).body);
    }
}

TEST(forms_number_items_and_spell_out_empty_lists)
{
    assert_string_equal(
        form_of(json("{'L':[{'N':1},{'B':true}],'E':[],'M':{'entry':[]},'X':null,'T':'a b+'}")),
        "&L.member.1.N=1&L.member.2.B=true&E=&T=a%20b%2B");
}

/* One random tree, written both ways by code that shares nothing with the runtime's. */
struct renderings {
    struct buffer xml;
    struct buffer form;
};

static void add_leaf(struct renderings *out, const char *key)
{
    const char *text = random_text(8);
    buffer_add(&out->form, text_format("&%s=%s", key, percent_encode(text, "")));
    for (; *text; text++)
        buffer_add(&out->xml, strchr("<>&", *text) ? text_format("&#%d;", *text) : text_slice(text, 1));
}

static void add_element(struct renderings *out, const char *name, const char *key, int depth)
{
    long kind = depth > 0 ? random_below(4) : 0;
    long children = kind ? 1 + random_below(3) : 0;
    buffer_add(&out->xml, text_format("<%s>", name));
    if (!kind)
        add_leaf(out, key);
    for (long i = 1; i <= children; i++) {
        if (kind == 1) {
            add_element(out, "member", text_format("%s.member.%ld", key, i), depth - 1);
        } else if (kind == 2) {
            add_element(out, text_format("M%ld", i), text_format("%s.M%ld", key, i), depth - 1);
        } else {
            buffer_add(&out->xml, "<entry>");
            add_element(out, "key", text_format("%s.entry.%ld.key", key, i), 0);
            add_element(out, "value", text_format("%s.entry.%ld.value", key, i), depth - 1);
            buffer_add(&out->xml, "</entry>");
        }
    }
    buffer_add(&out->xml, text_format("</%s>", name));
}

TEST(whatever_was_described_can_be_sent_back)
{
    for (int round = 0; round < 300; round++) {
        struct renderings tree = {0};
        add_element(&tree, "Top", "Top", 4);
        struct reply reply = from_xml(text_format("<R>%s</R>", buffer_text(&tree.xml)));
        assert_string_equal(form_of(json_copy(reply.body)), buffer_text(&tree.form));
    }
}

static const cJSON *published_case(const cJSON *suites, const char *id)
{
    json_each(suite, suites)
        if (json_find(json_get(suite, "cases"), "id", id))
            return json_find(json_get(suite, "cases"), "id", id);
    fail_msg("no case %s", id);
    return NULL;
}

static const cJSON *published(const char *file)
{
    return cJSON_Parse(file_text(text_format("%s/%s", vectors_folder("protocol"), file)));
}

/* The cases give values as botocore has them. With no schema, a map is known only by its member's name. */
static cJSON *with_entries(const cJSON *value)
{
    if (!cJSON_IsObject(value))
        return json_copy(value);
    bool is_map =
        text_is_one_of(value->string, TEXTS("MapArg", "ComplexMapArg", "MapOfLists", "myMap", "fooEnumMap"));
    cJSON *members = json_object();
    cJSON *entries = json_list();
    json_each(member, value) {
        json_set(members, member->string, with_entries(member));
        json_set(json_push(entries, json_of("key", member->string)), "value", with_entries(member));
    }
    return is_map ? json_with("entry", entries) : members;
}

/* Left out: flattened and renamed members, blobs and timestamps. They take a schema, and are never sent. */
TEST(aws_own_request_cases_pass)
{
    const cJSON *suites = published("input__query.json");
    const char *const *ids = TEXTS(
        "QueryEmptyInputAndEmptyOutput", "NestedStructures", "QueryLists", "EmptyQueryLists",
        "QueryNestedStructWithList", "QuerySimpleQueryMaps", "QueryComplexQueryMaps", "QueryEmptyQueryMaps",
        "QueryQueryMapOfLists", "QueryNestedStructWithMap", "QuerySimpleInputParamsStrings",
        "QuerySimpleInputParamsStringAndBooleanTrue", "QuerySimpleInputParamsStringsAndBooleanFalse",
        "QuerySimpleInputParamsInteger", "QuerySimpleInputParamsFloat", "QueryEnums", "QueryIntEnums");
    for (; *ids; ids++) {
        const cJSON *example = published_case(suites, *ids);
        const cJSON *input = with_entries(json_get(example, "params"));
        assert_string_equal(query_encode(json_text(example, "given.name"), "2020-01-08", input),
                            json_text(example, "serialized.body"));
    }
}

static struct reply decoded(const cJSON *example)
{
    const char *body = json_text(example, "response.body");
    struct http_response response = {
        .status = json_int(example, "response.status_code"), .body = body, .length = strlen(body)};
    return wire_decode(service_of(AWS_ELB), json_text(example, "given.name"), &response);
}

TEST(aws_own_reply_cases_pass)
{
    const cJSON *suites = published("output__query.json");
    const char *const *ids = TEXTS("QueryGreetingWithErrors", "QueryIgnoresWrappingXmlName",
                                   "QueryRecursiveShapes", "QueryXmlMaps", "QueryXmlEnums");
    for (; *ids; ids++) {
        const cJSON *example = published_case(suites, *ids);
        assert_string_equal(json_fingerprint(decoded(example).body),
                            json_fingerprint(with_entries(json_get(example, "result"))));
    }
    for (ids = TEXTS("QueryInvalidGreetingError", "QueryCustomizedError", "QueryComplexError"); *ids; ids++) {
        const cJSON *example = published_case(suites, *ids);
        assert_true(error_has_code(decoded(example).error, json_text(example, "errorCode")));
    }
}
