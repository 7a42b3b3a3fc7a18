"""Options, credentials, errors and what reaches the screen."""

import json
import socket

from e2e.commands.sites import answering_503, settled
from e2e.routed_service import start_release

NO_KEYS = dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"))
NO_REGION = dict.fromkeys(("AWS_REGION", "AWS_DEFAULT_REGION"))
WRONG_USES = {
    "status": "status needs --cluster NAME",
    "repair --cluster main --yes": "repair needs --service NAME",
    "status --cluster main --yes": "status does not take '--yes'",
    "repair --cluster main --service web --yes=no": "repair does not take '--yes=no'",
    "status --cluster main web": "status does not take 'web'",
    "status --cluster --json": "--cluster needs a value",
    "status --cluster main --service ''": "--service needs a value",
    "status --cluster main --cluster other": "--cluster is given twice",
}


def install_cli(terminal):
    """A stand-in AWS CLI that knows the default profile and "on call". Gives the file of its calls."""
    keys = terminal.aws.gateway.provider.environment()
    exported = {
        "Version": 1,
        "AccessKeyId": keys["AWS_ACCESS_KEY_ID"],
        "SecretAccessKey": keys["AWS_SECRET_ACCESS_KEY"],
        "SessionToken": keys["AWS_SESSION_TOKEN"],
    }
    calls = terminal.folder / "calls"
    terminal.install(
        "aws",
        f"""IFS='|'; echo "$*" >> '{calls}'
        if [ "$2" = get ]; then echo us-east-1
        elif [ "${{6-on call}}" = 'on call' ]; then echo '{json.dumps(exported)}'
        else printf '\\nThe config profile (%s)\\ncould not be found\\n' "$6" >&2; exit 253
        fi""",
    )
    return calls


def test_wrong_use_gets_one_line_and_makes_no_call(terminal):
    for line, message in WRONG_USES.items():
        assert message in terminal.run(f"cfn-bluegreen {line}").complaint(2)
    assert terminal.run("cfn-bluegreen stats").status == 2
    usage = terminal.run("cfn-bluegreen repair --help")
    assert usage.status == 0 and "--profile" in usage.out and "--check FILE" in usage.out
    assert terminal.aws.gateway.journal == []


def test_whatever_cannot_be_read_gets_one_line(account, terminal):
    site = settled(account)
    definition = site.stack.ref("TaskDefinition")
    account.cloud.call(
        "ecs",
        "CreateService",
        cluster="main",
        serviceName="rolling",
        taskDefinition=definition,
        desiredCount=0,
        launchType="FARGATE",
        networkConfiguration={"awsvpcConfiguration": {"subnets": ["subnet-1"]}},
    )
    mistakes = {
        "--cluster mian": "There is no cluster mian in us-east-1.",
        "--cluster mian --service web --json": "There is no cluster mian in us-east-1.",
        "--cluster main --service wbe": "Cluster main in us-east-1 has no service wbe. Did you mean web?",
        "--cluster main --service payments": "Cluster main in us-east-1 has no service payments.",
        "--cluster main --service rolling": "is not deployed blue/green, by CodeDeploy or by ECS.",
        "--cluster main --application ap": "There is no CodeDeploy application ap in us-east-1.",
        "--cluster main --region 'US East'": "'US East' is not the name of a region, such as us-east-1.",
    }
    for options, message in mistakes.items():
        assert terminal.run(f"cfn-bluegreen status {options}").complaint(3).endswith(f"{message}\n")
    assert "export AWS_ACCESS_KEY_ID" in terminal.status(**NO_KEYS).complaint(3)
    assert "--profile needs AWS CLI v2" in terminal.status("--profile work").complaint(3)
    assert "give --region" in terminal.status(**NO_REGION).complaint(3)
    assert terminal.status("--region us-east-1", **NO_REGION).status == 0

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        began = account.clock.now()
        unreachable = terminal.status(AWS_ENDPOINT_URL=f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert "no answer from 127.0.0.1" in unreachable.complaint(3) and account.clock.now() - began < 10

    for operation in {call.operation for call in terminal.status().calls}:
        account.gateway.faults.clear()
        account.gateway.inject("deny", operation, always=True)
        denial = terminal.status().complaint(3)
        assert f":{operation} failed: AccessDenied" in denial and "function's role" not in denial


def test_the_aws_cli_gives_what_the_environment_does_not(account, terminal):
    site = answering_503(account)
    calls = install_cli(terminal)
    assert terminal.status().status == 1 and not calls.exists()
    assert terminal.status(**NO_KEYS | NO_REGION).status == 1
    assert calls.read_text() == "configure|export-credentials|--format|process\nconfigure|get|region\n"
    unknown = terminal.status('--profile "it\'s; gone"').complaint(3)
    assert "The config profile (it's; gone) could not be found" in unknown

    other_keys = account.gateway.administrator.environment() | {"AWS_SESSION_TOKEN": None} | NO_REGION
    result = terminal.status("--profile 'on call'", **other_keys)
    assert result.status == 1 and {call.caller for call in result.calls} == {"provider"}
    assert calls.read_text().endswith("configure|get|region|--profile|on call\n")
    assert terminal.run(result.suggested_command, NO_KEYS | NO_REGION).status == 0
    assert site.traffic("Listener") == {"green": 100}


def test_secrets_and_control_characters_never_reach_the_screen(account, terminal):
    site = settled(account)
    install_cli(terminal)
    secrets = account.gateway.provider.environment().values()
    account.cloud.ecs.crash_image("web:bad")
    failed = start_release(account, "app", "web", "web:bad")
    site.finish(failed)
    message = f"bell\a clear\x1b[2J csi\x9b flip\u202e café\nOK  forged {' '.join(secrets)}"
    account.cloud.codedeploy.deployment(failed).error = {"code": "TIMEOUT", "message": message}

    expected = r"bell\x07 clear\x1b[2J csi\u009b flip\u202e café OK  forged [hidden] [hidden] [hidden]"
    assert expected in terminal.status().out and expected in terminal.status(**NO_KEYS).out
    assert expected in terminal.status("--json").json["Deployment"]["Cause"]
    assert r"no cluster \x1b[2J in" in terminal.run("cfn-bluegreen status --cluster '\x1b[2J'").complaint(3)


def test_colour_is_used_only_on_a_terminal_and_moves_no_column(account, terminal):
    answering_503(account)
    for line in ("cfn-bluegreen status --cluster main", "cfn-bluegreen status --cluster main --service web"):
        plain, coloured = terminal.run(line).out, terminal.run(line, tty=True).out
        assert "\x1b" not in plain and coloured.startswith("\x1b[1;31mFAIL\x1b[0m")
        assert coloured.replace("\x1b[1;31m", "").replace("\x1b[0m", "") == plain
    for variables in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
        assert terminal.run(line, variables, tty=True).out == plain
    assert "\x1b" not in terminal.run(f"{line} --json", tty=True).out
