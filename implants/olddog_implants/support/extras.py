"""Optional packages."""

from collections.abc import Iterable
from importlib.util import find_spec

from olddog_implants.errors import OlddogError


def install_advice(extra: str) -> str:
    return f'run pip install ".[{extra}]" in a clone of olddog'


def require(purpose: str, extra: str, packages: Iterable[str]) -> None:
    if missing := ", ".join(package for package in packages if find_spec(package) is None):
        raise OlddogError(
            f"{purpose} needs the {extra} extra ({missing} not found): {install_advice(extra)}"
        )
