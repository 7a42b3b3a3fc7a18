"""Real OpenTofu and its AWS provider, working on a copy of a module against the local AWS."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from localaws.account import ROOT, LocalAws

TOOLS = ROOT / ".tools/terraform"
SECONDS_FOR_A_COMMAND = 180
# The local AWS has no STS, and every other endpoint comes from AWS_ENDPOINT_URL.
PROVIDER = """
provider "aws" {
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
"""


class OpenTofu:
    def __init__(self, aws: LocalAws, module: Path, folder: Path, variables: Mapping[str, str]) -> None:
        self.variables = dict(variables)
        self._folder = shutil.copytree(module, folder / "module")
        (self._folder / "provider.tf").write_text(PROVIDER)
        self._environment = {
            **aws.gateway.environment(aws.gateway.administrator),
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "CHECKPOINT_DISABLE": "1",
            "HOME": str(folder),
            "TF_CLI_CONFIG_FILE": os.devnull,
            "TF_CLI_ARGS": "-no-color",
            "TF_INPUT": "0",
        }
        self.run("init", f"-plugin-dir={self._mirror(folder / 'plugins')}")

    def run(self, *arguments: str, succeeds: bool = True) -> str:
        """Gives all that the command printed."""
        variables = {f"TF_VAR_{name}": value for name, value in self.variables.items()}
        result = subprocess.run(
            [str(TOOLS / "bin/tofu"), *arguments],
            cwd=self._folder,
            env={**self._environment, **variables},
            capture_output=True,
            text=True,
            timeout=SECONDS_FOR_A_COMMAND,
            check=False,
        )
        printed = result.stdout + result.stderr
        assert (result.returncode == 0) == succeeds, printed
        return printed

    def apply(self, *, succeeds: bool = True, **variables: str) -> str:
        self.variables |= variables
        return self.run("apply", "-auto-approve", succeeds=succeeds)

    def _mirror(self, folder: Path) -> Path:
        """conda files the provider under Terraform's registry, and OpenTofu looks under its own."""
        wanted = re.search(r"provider\[([^/]+)/hashicorp/aws\]", self.run("providers"))
        assert wanted
        (installed,) = (TOOLS / "plugins").iterdir()
        # Links, because the provider is a gigabyte; symbolic, because the folder may be on another disk.
        shutil.copytree(installed, folder / wanted[1], copy_function=os.symlink)
        return folder
