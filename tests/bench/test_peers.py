"""The benchmark runs by hand, so this notices when the product's calls drift from a peer's."""

from contextlib import closing

from bench.canned import CannedAws
from bench.race import PYTHON_PEER, Entrant, run_once
from bench.recording import record
from bench.sandbox import Sandbox
from bench.switchboard import Switchboard


def test_the_python_peer_makes_the_products_calls_and_gives_its_answer(tmp_path):
    peer = Entrant("Python", PYTHON_PEER)
    with closing(Switchboard()) as switchboard:
        aws = CannedAws(switchboard, record(), tmp_path)
        run_once(peer, Sandbox(switchboard, aws.environment()), aws)  # It asserts both.
    assert len(peer.cold) == 1
