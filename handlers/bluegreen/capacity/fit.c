#include "bluegreen/capacity/fit.h"

#include "numbers.h"
#include "services/container_instances.h"
#include "services/ecs.h"

enum shortage {
    SHORT_OF_CPU,
    SHORT_OF_MEMORY,
    SHORT_OF_PORTS,
    SHORT_OF_DISTINCT_INSTANCES,
    SHORTAGES
};

static void add_fixed_ports(cJSON *ports, const cJSON *container, const char *mode)
{
    json_each(mapping, json_get(container, "portMappings")) {
        long port = mapping_host_port(mapping, mode);
        if (port > 0)
            json_push_text(ports,
                           text_format("%s/%ld", text_or(json_text(mapping, "protocol"), "tcp"), port));
    }
}

static long reserved_memory(const cJSON *container)
{
    if (json_int(container, "memoryReservation") > 0)
        return json_int(container, "memoryReservation");
    return json_int(container, "memory");
}

struct demand demand_of(const cJSON *task_definition, const cJSON *service)
{
    cJSON *ports = json_list();
    struct demand demand = {.ports = ports};
    json_each(container, json_get(task_definition, "containerDefinitions")) {
        demand.cpu += json_int(container, "cpu");
        demand.memory += reserved_memory(container);
        add_fixed_ports(ports, container, json_text(task_definition, "networkMode"));
    }
    if (json_int(task_definition, "cpu") > 0)
        demand.cpu = json_int(task_definition, "cpu");
    if (json_int(task_definition, "memory") > 0)
        demand.memory = json_int(task_definition, "memory");
    demand.one_per_instance =
        json_find(json_get(service, "placementConstraints"), "type", "distinctInstance") != NULL;
    return demand;
}

static long limit_by_amount(long available, long needed, long most)
{
    if (needed <= 0)
        return most;
    return available / needed;
}

static long limit_by_ports(const struct demand *demand, const cJSON *resources, long most)
{
    if (json_is_empty(demand->ports))
        return most;
    json_each(port, demand->ports)
        if (text_contains(json_text(resources, "ports"), text_format(" %s ", json_text(port, ""))))
            return 0;
    return 1;
}

static long limit_by_distinct_instances(const struct demand *demand, bool hosts, long most)
{
    if (!demand->one_per_instance)
        return most;
    return hosts ? 0 : 1;
}

/* Also notes, in `short_of`, each thing that keeps the count that low. */
static long tasks_fitting(const struct demand *demand, const cJSON *resources, bool hosts, long most,
                          bool *short_of)
{
    const long limits[SHORTAGES] = {
        [SHORT_OF_CPU] = limit_by_amount(json_int(resources, "cpu"), demand->cpu, most),
        [SHORT_OF_MEMORY] = limit_by_amount(json_int(resources, "memory"), demand->memory, most),
        [SHORT_OF_PORTS] = limit_by_ports(demand, resources, most),
        [SHORT_OF_DISTINCT_INSTANCES] = limit_by_distinct_instances(demand, hosts, most),
    };
    long fitting = most;
    for (int i = 0; i < SHORTAGES; i++)
        fitting = smaller_of(fitting, limits[i]);
    if (short_of && fitting < most)
        for (int i = 0; i < SHORTAGES; i++)
            short_of[i] = short_of[i] || limits[i] == fitting;
    return larger_of(fitting, 0);
}

static const char *shortage_text(const struct demand *demand, const bool *short_of)
{
    const char *const names[SHORTAGES] = {
        text_format("CPU (%ld units a task)", demand->cpu),
        text_format("memory (%ld MiB a task)", demand->memory),
        text_format("free host ports (%s)", json_join(demand->ports, ", ")),
        "instances without a task of the service (distinctInstance)",
    };
    struct buffer text = {0};
    for (int i = 0; i < SHORTAGES; i++)
        if (short_of[i])
            buffer_add_item(&text, " and ", names[i]);
    return buffer_text(&text);
}

struct fit fit_count(const struct demand *demand, const cJSON *instances, long wanted)
{
    struct fit fit = {0};
    bool short_of[SHORTAGES] = {0};
    json_each(instance, instances) {
        long when_empty = tasks_fitting(demand, json_get(instance, "whole"), false, wanted, NULL);
        fit.per_new_instance = larger_of(fit.per_new_instance, when_empty);
        if (instance_takes_tasks(instance))
            fit.tasks += tasks_fitting(demand, json_get(instance, "free"), json_flag(instance, "hosts"),
                                       wanted, short_of);
    }
    fit.shortage = shortage_text(demand, short_of);
    return fit;
}

bool fit_place(const struct demand *demand, cJSON *instance)
{
    if (fit_count(demand, json_list_of(instance), 1).tasks == 0)
        return false;
    cJSON *left = json_edit(instance, "free");
    json_set_int(left, "cpu", json_int(left, "cpu") - demand->cpu);
    json_set_int(left, "memory", json_int(left, "memory") - demand->memory);
    json_set_text(left, "ports",
                  text_format("%s %s ", json_text(left, "ports"), json_join(demand->ports, " ")));
    json_set_flag(instance, "hosts", true);
    return true;
}

long fit_more_instances(struct fit fit, long wanted)
{
    if (fit.tasks >= wanted || fit.per_new_instance == 0)
        return 0;
    return (wanted - fit.tasks + fit.per_new_instance - 1) / fit.per_new_instance;
}
