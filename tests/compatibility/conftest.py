import shutil

import pytest

from tests.compatibility.support import STORED, scripted_engine


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    """Each test works in a copy of the stored files, since opening a store may change it."""
    folder = shutil.copytree(STORED, tmp_path / "stored")
    monkeypatch.chdir(folder)
    for name in ("OLDDOG_KEY", "OLDDOG_LLM_KEY", "OPENFPGALOADER"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def engine():
    pytest.importorskip("openai")
    with scripted_engine() as server:
        yield server
