"""For libraries whose only setting is an environment variable."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def environment_with(name: str, value: str) -> Iterator[None]:
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = before
