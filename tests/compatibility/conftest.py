import pytest

from compatibility.stage import PROVIDER_PARAMETERS


@pytest.fixture
def aws(make_aws):
    """With the usual switches only, since the fixtures were captured under those."""
    return make_aws(provider_parameters=PROVIDER_PARAMETERS)
