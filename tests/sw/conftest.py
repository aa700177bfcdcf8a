import pytest


@pytest.fixture(scope="session")
def llama_server(tmp_path_factory):
    from tests.support.models.llama_server import llama_server

    with llama_server(tmp_path_factory.mktemp("llama") / "log") as url:
        yield url
