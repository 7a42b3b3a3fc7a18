"""The demo reads the function's log, so a reworded line could silently drop out of its story."""

import re

import demo
from localaws.account import BOOTSTRAP


def test_the_demo_shows_progress_traffic_and_the_cause_of_a_failure_in_few_lines(make_aws, capsys):
    demo.play(make_aws(**demo.OPTIONS), BOOTSTRAP, haste=1)

    output = capsys.readouterr().out
    story = " ".join(output.split())
    assert "ProductionListener created (Custom::BlueGreenListener)" in story
    assert re.search(r"Service started deployment d-\w+ Service \d of 2 new tasks running, \d+% of", story)
    assert "the traffic has moved; checking the new targets' health Service updated" in story
    assert "needs no deployment Service updated -> Traffic goes to green: 3 tasks of nginx:stable" in story
    assert re.search(
        r"Service FAILED: A task of shop:\d stopped: container web ended with exit code 0", story
    )
    assert "rolled back -> Traffic goes to green: 3 tasks of caddy:2, LOG_LEVEL=debug. No request" in story
    assert "$ cfn-bluegreen status --cluster shop --service web OK shop/web is serving" in story
    assert "SecurityGroup created" not in story
    assert len(output.splitlines()) <= 70
