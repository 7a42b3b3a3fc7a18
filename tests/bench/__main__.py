import argparse
import tempfile
from pathlib import Path

from bench.lifecycle import count_calls
from bench.polling import measure_polling
from bench.race import race
from bench.scale import measure_scale

parser = argparse.ArgumentParser(prog="./build.sh bench")
parser.add_argument("--runs", type=int, default=21, help="how many times each handler is started")
parser.add_argument("--scale", action="store_true", help="measure polling, refusals and growth instead")
arguments = parser.parse_args()
if arguments.runs < 1:
    parser.error("--runs must be at least 1")

if arguments.scale:
    measure_polling()
    measure_scale()
else:
    count_calls()
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        race(arguments.runs, Path(folder))
