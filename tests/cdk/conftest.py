import fcntl
import os

import pytest

from cdk.project import Project


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """Built once for the whole run, by whichever worker needs it first."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    project = Project(shared / "cdk project")
    with (shared / "cdk.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not project.is_built:
            project.build()
    return project
