"""The commands through a direct invocation of the function, with the provider's own role."""

from e2e.commands.sites import answering_503, settled

WEB = {"Cluster": "main", "Service": "web"}


def answer(aws, **event):
    invocation = aws.function.invoke(event)
    assert not invocation.failed, invocation.body
    return invocation.result


def test_the_function_gives_the_same_report_and_repairs_only_with_yes(account, terminal):
    site = answering_503(account)
    report, expected = answer(account, Command="status", Yes=True, **WEB), terminal.status("--json").json
    del report["Deployment"]["AgeSeconds"], expected["Deployment"]["AgeSeconds"]
    assert report == expected | {"ExitStatus": 1}
    for yes in ({}, {"Yes": False}, {"Yes": "false"}):
        plan = answer(account, Command="repair", Application="app", **WEB, **yes)
        assert (plan["ExitStatus"], plan["Outcome"]) == (1, "Planned")
    assert account.gateway.writes() == []

    assert answer(account, Command="repair", Yes=True, **WEB)["ExitStatus"] == 0
    assert site.traffic("Listener") == site.traffic("Rule") == {"green": 100}
    assert "went from blue 1, green 0 to blue 0, green 1" in account.function.log


def test_a_cluster_a_mistake_and_a_crash_are_each_answered(account):
    settled(account)
    cluster = answer(account, Command="status", Cluster="main")
    assert (cluster["ExitStatus"], [each["Service"] for each in cluster["Services"]]) == (0, ["web"])
    mistakes = [
        ({"Command": "stats", **WEB}, 2, "Command must be status or repair."),
        ({"Command": "status"}, 2, "status needs a Cluster."),
        ({"Command": "repair", "Cluster": "main"}, 2, "repair needs a Service."),
        ({"Command": "status", "Cluster": "main", "service": "web"}, 2, "but not 'service'."),
        ({"Command": "status", "Cluster": ["main"]}, 2, "Cluster must be a string."),
        ({"Command": "repair", "Yes": "please", **WEB}, 2, "Yes must be true or false."),
        ({"Command": "status", "Cluster": "main", "Service": "wbe"}, 3, "Did you mean web?"),
    ]
    for event, status, message in mistakes:
        result = answer(account, **event)
        assert result["ExitStatus"] == status and result["Error"].endswith(message)

    account.gateway.inject("before", "DescribeRules", run=lambda _: account.function.kill_worker())
    crashed = answer(account, Command="status", **WEB)
    assert crashed["ExitStatus"] == 3 and "The provider's worker" in crashed["Error"]
