"""In 128 MB, input past a limit is refused by name, and the worst input below it is served."""

import json
import subprocess

import pytest

from limits import memory, workloads
from limits.capped import CAP, capped_aws
from limits.shapes import (
    DEPTH_LIMIT,
    EVENT_LIMIT,
    HOLE,
    REPLY_LIMIT,
    REPLY_VALUES_LIMIT,
    SHAPES,
    filled,
    nested,
    padded_reply,
    replying,
)
from localaws.account import BOOTSTRAP, PACKAGE, unpack

LAMBDA_PAYLOAD_LIMIT = 6 * memory.MIB
HEAP_STEP = 132 * 1024  # glibc extends a heap by this much, which fragmentation can cause once.
REGISTRATION = "Custom::TargetRegistration"
each_shape = pytest.mark.parametrize("shape", SHAPES)
each_protocol = pytest.mark.parametrize("service", ["ECS", "CLOUDFORMATION"])


@pytest.fixture
def aws():
    with capped_aws() as account:
        yield account


def request_with_hole(aws, request_type, place):
    """The hole is in a list of objects, in an unknown property, or is all of the properties."""
    request = aws.request(
        request_type, REGISTRATION, {"TargetGroupArn": "fleet", place: HOLE}, physical_id="id"
    )
    if place == "ResourceProperties":
        request.event[place] = HOLE
    return request


def assert_refused(answer, cause):
    assert answer.status == "FAILED"
    assert cause in answer.reason


@each_shape
@pytest.mark.parametrize("size", [EVENT_LIMIT + 1, LAMBDA_PAYLOAD_LIMIT])
def test_an_event_past_1_mib_is_refused_unless_it_is_a_delete(aws, shape, size):
    create, delete = (request_with_hole(aws, each, "ResourceProperties") for each in ("Create", "Delete"))
    assert_refused(
        aws.deliver(create, filled(create.event, shape, size)), f"{size} bytes; the limit is 1 MiB"
    )
    assert aws.deliver(delete, filled(delete.event, shape, size)).status == "SUCCESS"


@each_shape
def test_1_mib_of_mistakes_is_reported_as_such_and_can_be_deleted(aws, shape):
    for place in ("Targets", "Unknown", "ResourceProperties"):
        create = request_with_hole(aws, "Create", place)
        answer = aws.deliver(create, filled(create.event, shape, EVENT_LIMIT))
        assert_refused(
            answer, "does not exist" if "empty" in shape and place == "Targets" else "Invalid prop"
        )
        delete = request_with_hole(aws, "Delete", place)
        assert aws.deliver(delete, filled(delete.event, shape, EVENT_LIMIT)).status == "SUCCESS"


@each_shape
def test_an_update_succeeds_with_1_mib_of_old_properties(aws, shape):
    request = aws.request("Update", "Custom::InitialValue", {"Value": "new"}, physical_id="first", old={})
    request.event["OldResourceProperties"] = HOLE
    assert aws.deliver(request, filled(request.event, shape, EVENT_LIMIT)).data == {"Value": "first"}


def test_1_mib_of_tiny_nodes_survives_a_hand_over(make_aws):
    # Only the dynamically linked build has the fast clock. Its libraries would count against --as.
    aws = make_aws(command=["prlimit", f"--data={CAP // 2}", BOOTSTRAP], function_timeout=20)
    group = workloads.target_group(aws, "fleet")
    properties = {"TargetGroupArn": group, "Targets": [{"Id": "10.0.0.1"}]}
    request = aws.request("Create", REGISTRATION, properties)
    request.event["Padding"] = HOLE
    throttling = aws.gateway.inject("throttle", "DescribeTargetHealth", nth=2, always=True)
    aws.gateway.inject("before", "Invoke", run=lambda _: aws.gateway.faults.remove(throttling))
    answer = aws.deliver(request, filled(request.event, "numbers", EVENT_LIMIT - 50_000))
    assert answer.status == "SUCCESS", answer.reason
    assert aws.gateway.calls("Invoke")


def test_32_levels_are_read(aws):
    request = aws.request("Create", "Custom::InitialValue", {"Value": "a", "ServiceTimeout": HOLE})
    request.event["ServiceTimeout"] = "60"
    assert aws.deliver(request, nested(request.event, DEPTH_LIMIT)).status == "SUCCESS"


@pytest.mark.parametrize("levels", [DEPTH_LIMIT + 1, 500_000])
def test_deeper_nesting_is_refused_unless_it_is_a_delete(aws, levels):
    create, delete = (request_with_hole(aws, each, "Targets") for each in ("Create", "Delete"))
    assert_refused(aws.deliver(create, nested(create.event, levels)), "limit of 32 levels")
    assert aws.deliver(delete, nested(delete.event, levels)).status == "SUCCESS"


def overfull_lists(table):
    """For each list with a limit: properties in which it is one too long, and the refusal to expect."""
    for row in table:
        limit = row["maxItems"]
        if limit and row["list"]:
            complaint = f"has {limit + 1} items; the limit is {limit}"
            if row["minItems"] == limit:
                complaint = f"must have exactly {limit} item"
            yield {row["name"]: ["a"] * (limit + 1)}, f"{row['name']} {complaint}"
        elif limit:
            entries = {f"key{each}": "a" for each in range(limit + 1)}
            yield {row["name"]: entries}, f"{row['name']} has more than the limit of {limit} entries"
        for inner, refusal in overfull_lists(row.get("members", [])):
            yield {row["name"]: [inner] * max(row["minItems"], 1) if row["list"] else inner}, refusal


def test_each_list_past_its_limit_is_refused_unless_it_is_a_delete(make_aws, tmp_path):
    aws = make_aws()  # On the fast clock, since each Delete that finds nothing pauses for a second look.
    types = json.loads(subprocess.check_output([unpack(PACKAGE, tmp_path), "--describe"]))
    cases = [(each["name"], *case) for each in types for case in overfull_lists(each["properties"])]
    assert len(cases) > 30
    for name, properties, refusal in cases:
        assert_refused(aws.send("Create", name, properties), refusal)
        assert aws.send("Delete", name, properties, physical_id="id").status == "SUCCESS"


@each_protocol
@pytest.mark.parametrize("values", [1, REPLY_VALUES_LIMIT - 10])
def test_a_reply_of_16_mib_is_read(aws, service, values):
    with replying(aws, service, padded_reply(service, REPLY_LIMIT, values)) as request:
        answer = aws.deliver(request)
    assert answer.status == "SUCCESS", answer.reason


@each_protocol
@pytest.mark.parametrize(
    ("size", "values", "cause"),
    [
        (REPLY_LIMIT + 1, 1, "limit of 16 MiB"),
        (REPLY_LIMIT, REPLY_VALUES_LIMIT + 1, "limit of 250,000 values"),
        (REPLY_LIMIT, REPLY_LIMIT // 8, "limit of 250,000 values"),
    ],
)
def test_a_reply_past_a_limit_is_refused(aws, service, size, values, cause):
    with replying(aws, service, padded_reply(service, size, values)) as request:
        assert_refused(aws.deliver(request), cause)


@pytest.mark.parametrize(("workload", "count"), workloads.LARGEST.items())
def test_ten_times_the_usual_size_is_served(aws, workload, count):
    send_events_and_check = workload(aws, count)
    send_events_and_check()


def test_2000_events_do_not_grow_the_memory(make_aws):
    aws = make_aws()  # On the fast clock, since each Delete that finds nothing pauses for a second look.
    registration = {"TargetGroupArn": workloads.target_group(aws, "fleet"), "Targets": [{"Id": "10.0.0.1"}]}
    round_of_events = [
        ("SUCCESS", "Create", "Custom::InitialValue", {"Value": "a"}),
        ("SUCCESS", "Create", REGISTRATION, registration),
        ("SUCCESS", "Delete", REGISTRATION, registration),
        ("SUCCESS", "Delete", "Custom::EcsDeploymentGroup", {"ApplicationName": "gone"}),
        ("FAILED", "Create", "Custom::BlueGreenListener", {"Port": "none"}),
    ]

    def allocated_after(events):
        for status, *event in round_of_events * (events // len(round_of_events)):
            assert aws.send(*event, physical_id="id").status == status
            aws.settle()  # or the next event could start a second process
        (pid,) = {invocation.pid for invocation in aws.function.invocations}
        return memory.allocated(pid)

    warmed_up = allocated_after(100)
    assert allocated_after(2000) <= warmed_up + HEAP_STEP
    assert len(aws.gateway.calls("DeregisterTargets")) == 2100 // len(round_of_events)
