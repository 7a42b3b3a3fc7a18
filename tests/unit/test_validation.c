/* Property tables: input as people write it, the mistakes in it, and the way to and from an API. */
#include "base/secrets.h"
#include "cfn/validation.h"
#include "suite.h"

static const struct format cluster = {"a cluster's name or ARN", "^(arn:[^/]+/)?([a-z]+)$", .kept_group = 2};

static const struct property port_members[] = {
    {"Number", PROPERTY_INTEGER, REQUIRED, .min = 1, .max = 65535},
    {"Protocol", PROPERTY_TEXT, .fallback = "HTTP", .choices = TEXTS("HTTP", "HTTPS", "TCP")},
    {0},
};

static const struct property wait_members[] = {
    {"Minutes", PROPERTY_INTEGER, .fallback = "5"},
    {0},
};

static const struct property table[] = {
    {"ClusterName", PROPERTY_TEXT, REQUIRED, .format = &cluster},
    {"Enabled", PROPERTY_BOOLEAN, .flags = LOCAL},
    {"Ports", PROPERTY_OBJECT, LIST, .max_items = 2, .members = port_members},
    {"Pair", PROPERTY_TEXT, LIST, .min_items = 2, .max_items = 2},
    {"Zones", PROPERTY_TEXT, LIST, .min_items = 2},
    {"Wait", PROPERTY_OBJECT, .fallback = "{}", .members = wait_members},
    {"Labels", PROPERTY_MAP, .max_items = 2},
    {"Code", PROPERTY_TEXT, .min = 2, .max = 3, .api_name = "ISOCode"},
    {"Body", PROPERTY_TEXT, .flags = VERBATIM | MAY_BE_EMPTY},
    {"ClientSecret", PROPERTY_TEXT, SECRET, .format = &cluster},
    {"Ec2TagSet", PROPERTY_REFUSED, .doc = "it is for EC2"},
    {0},
};

static void check_across(const cJSON *properties, struct mistakes *mistakes)
{
    if (json_flag(properties, "Enabled") && json_get(properties, "Code"))
        mistakes_add(mistakes, "Code", "cannot go with Enabled");
}

static struct validated validated(const char *given)
{
    static const struct resource_type type = {.properties = table, .check = check_across};
    return validate(&type, json(given), (struct home){"us-east-1", "111", "222"});
}

static struct validated with_cluster(const char *members)
{
    return validated(text_format("{'ClusterName':'web',%s}", members));
}

static const cJSON *read_as(const char *members, const char *path)
{
    struct validated result = with_cluster(members);
    assert_string_equal(message_of(result.error), "");
    return json_get(result.properties, path);
}

static const char *mistakes_in(const char *members)
{
    return message_of(with_cluster(members).error);
}

TEST(input_is_taken_as_people_write_it)
{
    struct validated result =
        validated("{'ServiceToken':'t','ServiceTimeout':'60','clustername ':' web\\n','ENABLED':' True',"
                  "'Ports':{'number':' 443 ','protocol':'https'},'Pair':['a','',' b'],'Code':''}");
    assert_null(result.error);
    assert_json(result.properties, "{'ClusterName':'web','Enabled':true,'Ports':[{'Number':443,"
                                   "'Protocol':'HTTPS'}],'Pair':['a','b'],'Wait':{'Minutes':5}}");
}

TEST(numbers_and_booleans_may_be_json_values)
{
    assert_json(read_as("'Wait':{'Minutes':100000}", "Wait.Minutes"), "100000");
    assert_json(read_as("'Wait':{'Minutes':'7.0'}", "Wait.Minutes"), "7");
    assert_json(read_as("'Wait':{'Minutes':0}", "Wait.Minutes"), "0");
    assert_json(read_as("'Enabled':false", "Enabled"), "false");
    assert_json(read_as("'Code':42", "Code"), "'42'");
}

TEST(what_only_looks_like_a_number_is_refused)
{
    const char *const *texts =
        TEXTS("1.000", "1,000", "1e3", "0x50", "8 0", "-", "0", "65536", "18446744073709551696");
    for (; *texts; texts++)
        assert_contains(mistakes_in(text_format("'Ports':[{'Number':'%s'}]", *texts)),
                        "Ports[0].Number must be a whole number from 1 to 65535");
    assert_contains(mistakes_in("'Wait':{'Minutes':-1}"), "from 0 up, not '-1'");
}

TEST(verbatim_text_keeps_its_spaces_and_may_be_empty)
{
    assert_json(read_as("'Body':' x '", "Body"), "' x '");
    assert_json(read_as("'Body':''", "Body"), "''");
}

TEST(lengths_are_counted_in_characters)
{
    assert_non_null(read_as("'Code':'\u20ac\u20ac\u20ac'", "Code"));
    assert_contains(mistakes_in("'Code':'abcd'"), "Code is longer than the limit of 3 characters.");
    assert_contains(mistakes_in("'Code':'\u20ac'"), "Code must have at least 2 characters.");
}

TEST(the_sizes_of_lists_and_maps_are_checked)
{
    assert_contains(mistakes_in("'Pair':'a'"), "Pair must have exactly 2 items, not 1.");
    assert_contains(mistakes_in("'Zones':['a','']"), "Zones must have at least 2 items, not 1.");
    assert_contains(mistakes_in("'Ports':[1,2,3]"), "Ports has 3 items; the limit is 2.");
    assert_contains(mistakes_in("'Labels':{'a':1,'b':2,'c':3}"),
                    "Labels has more than the limit of 2 entries.");
    assert_json(read_as("'Zones':['a','b','c']", "Zones"), "['a','b','c']");
}

TEST(an_arn_stands_for_its_name_only_at_home)
{
    const char *given = "{'ClusterName':'arn:aws:ecs:%s:cluster/web'}";
    for (const char *const *place = TEXTS("us-east-1:111", "us-east-1:222"); *place; place++)
        assert_json(json_get(validated(text_format(given, *place)).properties, "ClusterName"), "'web'");
    for (const char *const *place = TEXTS("eu-west-1:111", "us-east-1:333"); *place; place++)
        assert_contains(message_of(validated(text_format(given, *place)).error), "own region and account");
}

TEST(all_mistakes_come_together_each_with_its_path)
{
    struct validated result = validated("{'Enabled':true,'Code':'ab','Ports':['',{'Protocol':'udp'}],"
                                        "'Wait':'long','Body':['x']}");
    assert_string_equal(message_of(result.error),
                        "Invalid properties: ClusterName is required. Ports[1].Number is required. "
                        "Ports[1].Protocol must be HTTP, HTTPS or TCP, not 'udp'. "
                        "Wait must be an object with named members. Body must be a single value, not a list. "
                        "Code cannot go with Enabled.");
    assert_json(result.properties, "{'Enabled':true,'Ports':[{}],'Code':'ab'}");
}

TEST(a_flood_of_mistakes_is_summed_up)
{
    assert_contains(mistakes_in(text_format("%s'x':1", repeated("'x':1,", 999))), " And 960 more.");
}

TEST(an_unknown_property_is_met_with_the_nearest_name)
{
    assert_contains(mistakes_in("'Lables':1"), "Lables is not a known property. Did you mean Labels?");
    assert_contains(mistakes_in("'Cluster':1"), "Did you mean ClusterName?");
    assert_false(text_contains(mistakes_in("'Banana':1"), "Did you mean"));
    assert_contains(mistakes_in("'Wait':{'ServiceToken':1}"), "Wait.ServiceToken is not a known property");
    assert_lacks(mistakes_in("'Ec2TagSets':1"), "mean Ec2TagSet");
}

TEST(a_property_given_twice_is_refused)
{
    assert_contains(mistakes_in("'clusterName':'api'"), "ClusterName is given twice.");
    assert_contains(mistakes_in("'Labels':{'a':1,'a':2}"), "Labels.a is given twice.");
}

TEST(a_refused_property_passes_only_when_it_has_no_effect)
{
    assert_null(read_as("'Ec2TagSet':{'List':[]}", "Ec2TagSet"));
    assert_null(read_as("'Ec2TagSet':'False'", "Ec2TagSet"));
    assert_contains(mistakes_in("'Ec2TagSet':['x']"), "Ec2TagSet cannot be used: it is for EC2.");
}

TEST(an_unresolved_reference_is_refused_wherever_it_is)
{
    assert_contains(mistakes_in("'Body':'a {{resolve:ssm-secure:x}}'"), "Body holds {{resolve:...}}");
    assert_contains(mistakes_in("'Labels':{'a':'{{resolve:secretsmanager:x}}'}"), "Labels.a holds");
    assert_contains(mistakes_in("'Pair':['a','{{resolve:secretsmanager:x}}']"), "Pair[1] holds");
}

TEST(a_secret_is_never_echoed)
{
    const char *const *wrong = TEXTS("'ClientSecret':'Hunter-22'", "'ClientSecret':['Hunter-22']",
                                     "'ClientSecrt':'Hunter-22'", "'ClientSecret':'{{resolve:Hunter-22}}'");
    for (; *wrong; wrong++) {
        assert_contains(mistakes_in(*wrong), "ClientSec");
        assert_lacks(mistakes_in(*wrong), "Hunter");
    }
    assert_string_equal(secrets_hide("AWS says: Hunter-22 is wrong"), "AWS says: [hidden] is wrong");
}

TEST(properties_must_be_an_object)
{
    assert_contains(message_of(validated("['web']").error), "ResourceProperties must be an object");
}

TEST(a_table_may_have_any_number_of_rows)
{
    struct property rows[101] = {0};
    for (int i = 0; i < 100; i++)
        rows[i].name = text_format("Row%d", i);
    assert_json(schema_absorb(rows, json("{'Row99':'x'}")), "{'Row99':'x'}");
}

TEST(properties_take_each_apis_names)
{
    const cJSON *given = json("{'Enabled':true,'Ports':[{'Number':80}],'Labels':{'A':'b'},'Code':'NZ'}");
    assert_json(schema_to_api(table, given, API_LOWER_CAMEL),
                "{'ports':[{'number':80}],'labels':{'A':'b'},'ISOCode':'NZ'}");
    assert_json(schema_to_api(table, given, API_QUERY),
                "{'Ports':[{'Number':80}],'Labels':{'entry':[{'key':'A','value':'b'}]},'ISOCode':'NZ'}");
}

TEST(what_aws_describes_is_absorbed_without_fault_finding)
{
    const cJSON *described = json("{'novelty':1,'ports':[{'number':'70000','protocol':'QUIC'}],'Pair':'',"
                                  "'Labels':{'entry':[{'key':'A','value':'b'}]}}");
    assert_json(schema_absorb(table, described),
                "{'Ports':[{'Number':70000,'Protocol':'QUIC'}],'Wait':{'Minutes':5},'Labels':{'A':'b'}}");
}
