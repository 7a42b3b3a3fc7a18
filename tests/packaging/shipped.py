"""The zips and the bundle that build.sh wrote, and how this machine runs what is in them."""

import platform
import subprocess
from pathlib import Path

from localaws.account import ROOT

MACHINES = {"x86_64": "x86_64", "arm64": "aarch64"}
ARCHITECTURES = list(MACHINES)
HOST = "arm64" if platform.machine() == "aarch64" else "x86_64"
FUNCTION_ZIP = ROOT / "dist/cfn-bluegreen-function.zip"
VERSION = (ROOT / "VERSION").read_text().strip()
BUNDLE = ROOT / f"dist/cfn-bluegreen-{VERSION}.tar.gz"
CDK_PACKAGE = ROOT / f"dist/cfn-bluegreen-cdk-{VERSION}.tgz"


def layer_zip(architecture: str = HOST) -> Path:
    path = ROOT / f"dist/cfn-bluegreen-{architecture}.zip"
    assert path.exists(), f"{path} is missing: run ./build.sh --arch {architecture}"
    return path


def unpack_bundle(folder: Path, archive: Path = BUNDLE) -> Path:
    assert archive.exists(), f"{archive} is missing: run ./build.sh release"
    folder.mkdir()
    subprocess.run(["tar", "xzf", archive, "-C", folder], check=True)
    return folder / f"cfn-bluegreen-{VERSION}"


def emulator(architecture: str) -> list[str]:
    """What must stand before the binary on a command line."""
    return [] if architecture == HOST else [f"qemu-{MACHINES[architecture]}"]
