"""An empty project that installs the packed tarball, and compiles and synthesises the apps in app/."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from localaws.account import ROOT
from localaws.stack.template import Json, load_template

VERSION = (ROOT / "VERSION").read_text().strip()
TARBALL = ROOT / f"dist/cfn-bluegreen-cdk-{VERSION}.tgz"
APP = Path(__file__).parent / "app"
MODULES = ROOT / "cdk/node_modules"
PEERS = Path(os.environ.get("BLUEGREEN_CDK_MODULES", MODULES))
"""Where aws-cdk-lib and constructs are. They are linked, because unpacking them again takes long."""
QUIET = {
    "CDK_DISABLE_CLI_TELEMETRY": "true",
    "CDK_DISABLE_VERSION_CHECK": "true",
    "CDK_NOTICES": "false",
    "npm_config_update_notifier": "false",
}


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.package = folder / "node_modules/cfn-bluegreen-cdk"
        self._complaints = folder / "out/complaints.json"

    @property
    def is_built(self) -> bool:
        return self._complaints.exists()

    def build(self) -> None:
        assert TARBALL.exists(), f"{TARBALL} is missing: run ./build.sh release"
        shutil.copytree(APP, self.folder, dirs_exist_ok=True)
        (self.folder / "package.json").write_text("{}")
        linked = [PEERS / "aws-cdk-lib", PEERS / "constructs"]
        options = ["--offline", "--ignore-scripts", "--no-audit", "--install-links=false", "--cache=.npm"]
        self._run("npm", "install", *options, TARBALL, *linked)
        node_types = ["--typeRoots", str(MODULES / "@types"), "--types", "node"]
        language = ["--strict", "--skipLibCheck", "--target", "es2022", "--module", "node16"]
        self._run(MODULES / ".bin/tsc", *language, *node_types, "main.ts")
        self._run("node", "main.js")

    def template(self, app: str, stack: str = "shop") -> Json:
        return load_template(self.folder / f"out/{app}/{stack}.template.json")

    def assets(self, app: str, stack: str = "shop") -> dict[str, bytes]:
        """What `cdk deploy` would upload, by its key."""
        out = self.folder / "out" / app
        files = json.loads((out / f"{stack}.assets.json").read_text())["files"].values()
        return {
            place["objectKey"]: (out / each["source"]["path"]).read_bytes()
            for each in files
            for place in each["destinations"].values()
        }

    @property
    def complaints(self) -> dict[str, str]:
        """The error of each app in app/mistakes.ts."""
        return dict(json.loads(self._complaints.read_text()))

    def _run(self, *command: str | Path) -> None:
        subprocess.run(command, cwd=self.folder, env=os.environ | QUIET, check=True)
