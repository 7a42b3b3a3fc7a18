import pytest

from compatibility.stage import PROVIDER_PARAMETERS, SWITCHES


@pytest.fixture
def aws(make_aws):
    """With the switches under which the fixtures were captured."""
    return make_aws(SWITCHES, provider_parameters=PROVIDER_PARAMETERS)
