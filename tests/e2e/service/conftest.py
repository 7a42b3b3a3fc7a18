import pytest

from e2e.service.shop import TASK_ROLES, Shop


@pytest.fixture
def make_shop(make_aws):
    """Takes the arguments of LocalAws. The stack is yet to be created."""
    return lambda *arguments, **options: Shop(make_aws(*arguments, provider_parameters=TASK_ROLES, **options))


@pytest.fixture
def shop(make_shop):
    return make_shop()


@pytest.fixture
def either_shop(make_shop, switches):
    """Runs a test once for each answer to what is uncertain about AWS."""
    return make_shop(switches)
