"""The demo reads the function's log, so a reworded line could silently drop out of its story."""

from demo import WIDTH, Commentary, Demo


def test_the_demo_shows_progress_traffic_and_the_cause_of_a_failure_in_few_lines(make_aws, capsys):
    aws = make_aws()
    Commentary(aws)
    Demo(aws).play()

    output = capsys.readouterr().out
    story = " ".join(output.split())
    assert "ProductionListener created (Custom::BlueGreenListener)" in story
    assert "Deployment started deployment d-" in story
    assert "Deployment 2 of 2 new tasks running, 100% of traffic" in story
    assert "Deployment FAILED: A task of shop-web:3 stopped: container web ended with exit code 137" in story
    assert "UPDATE_ROLLBACK_COMPLETE. Port 443 sends 100% to green, where web:2 answers." in story
    assert "SecurityGroup created" not in story

    lines = output.splitlines()
    assert len(lines) <= 50
    assert max(len(line) for line in lines) <= WIDTH
