import pytest

from tests.support.clerk import Clerk, clerks_site


@pytest.fixture(scope="package")
def trusting_site():
    with clerks_site() as site:
        yield site


@pytest.fixture(scope="package")
def checking_site():
    with clerks_site(trust="evidence") as site:
        yield site


def afresh(site):
    """`site.script(...)` gives each of the model's next requests one of these scripts."""

    def script(*scripts):
        waiting = iter(scripts)
        site.engine.answer = lambda _: next(waiting)

    site.engine.answer, site.script = Clerk(), script
    site.engine.requests.clear()
    return site


@pytest.fixture
def site(trusting_site):
    return afresh(trusting_site)


@pytest.fixture
def checked(checking_site):
    return afresh(checking_site)
