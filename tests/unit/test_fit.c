#include "bluegreen/capacity/fit.h"
#include "services/container_instances.h"
#include "suite.h"

static cJSON *resources(long cpu, long memory, const char *ports)
{
    return json(text_format("[{'name':'CPU','integerValue':%ld},{'name':'MEMORY','integerValue':%ld},"
                            "{'name':'PORTS','stringSetValue':[%s]}]",
                            cpu, memory, ports));
}

static cJSON *instance(long free_cpu, long free_memory, const char *taken_ports)
{
    cJSON *described = json("{'status':'ACTIVE','agentConnected':true}");
    json_set(described, "remainingResources", resources(free_cpu, free_memory, taken_ports));
    json_set(described, "registeredResources", resources(2048, 2000, "'22'"));
    return instance_digest(described);
}

TEST(a_task_reserves_its_own_size_or_else_its_containers)
{
    const char *containers =
        "'containerDefinitions':[{'cpu':10,'memory':500,'memoryReservation':100},{'memory':50}]";
    struct demand summed = demand_of(json(text_format("{%s}", containers)), NULL);
    struct demand whole = demand_of(json(text_format("{'cpu':'256','memory':'512',%s}", containers)), NULL);
    assert_true(summed.cpu == 10 && summed.memory == 150);
    assert_true(whole.cpu == 256 && whole.memory == 512);
}

TEST(which_ports_are_fixed_depends_on_the_network_mode)
{
    const char *containers = "'containerDefinitions':[{'portMappings':[{'containerPort':80,'hostPort':0},"
                             "{'containerPort':53,'hostPort':53,'protocol':'udp'}]}]";
    assert_json(demand_of(json(text_format("{%s}", containers)), NULL).ports, "['udp/53']");
    assert_json(demand_of(json(text_format("{'networkMode':'host',%s}", containers)), NULL).ports,
                "['tcp/80','udp/53']");
    assert_json(demand_of(json(text_format("{'networkMode':'awsvpc',%s}", containers)), NULL).ports, "[]");
}

TEST(a_taken_port_is_not_mistaken_for_one_that_it_contains)
{
    struct demand demand = {.ports = json("['tcp/80']")};
    assert_int_equal(fit_count(&demand, json_list_of(instance(0, 0, "'8080'")), 5).tasks, 1);
    assert_int_equal(fit_count(&demand, json_list_of(instance(0, 0, "'80'")), 5).tasks, 0);
}

TEST(the_count_is_what_placing_tasks_one_by_one_gives)
{
    enum {
        WANTED = 100000
    };
    for (int round = 0; round < 200; round++) {
        struct demand demand = {.cpu = random_below(600), .memory = 1 + random_below(900)};
        cJSON *instances = json_list();
        long placed = 0;
        for (long count = 1 + random_below(5); count > 0; count--) {
            long cpu = random_below(2048);
            long memory = random_below(2000);
            json_push(instances, instance(cpu, memory, ""));
            while ((cpu -= demand.cpu) >= 0 && (memory -= demand.memory) >= 0)
                placed++;
        }
        struct fit fit = fit_count(&demand, instances, WANTED);
        long more = fit_more_instances(fit, WANTED);
        assert_int_equal(fit.tasks, placed);
        assert_in_range(placed + more * fit.per_new_instance, WANTED, WANTED + fit.per_new_instance - 1);
    }
}
