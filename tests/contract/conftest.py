import pytest


@pytest.fixture
def site(aws, subject):
    """The foundation, prepared for the test's `subject`, whose stack is yet to be created."""
    return subject.site(aws)
