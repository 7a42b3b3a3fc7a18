import pytest

from e2e.commands.terminal import Terminal


@pytest.fixture
def account(make_aws):
    """The usual preset alone, for what no switch bears on."""
    return make_aws()


@pytest.fixture
def terminal(account, tmp_path):
    return Terminal(account, tmp_path)
