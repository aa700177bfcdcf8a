"""Finds llama.cpp's server, or installs it."""

import os
import shutil

from olddog_implants.errors import OlddogError
from olddog_sim.verilator import conda_forge

PROGRAM_VARIABLE = "OLDDOG_LLAMA_SERVER"

_NAME = "llama-server"
_PACKAGE, _VERSIONS = "llama.cpp", ">=8000"


def find_program() -> str | None:
    """The user's own comes first, since it may be built for a GPU."""
    if not (named := os.environ.get(PROGRAM_VARIABLE)):
        return shutil.which(_NAME) or conda_forge.find(_PACKAGE, _NAME)
    if found := shutil.which(os.path.expanduser(named)):
        return found
    raise OlddogError(f"{PROGRAM_VARIABLE} names {named!r}, which is not a program")


def installed_program() -> str:
    return find_program() or conda_forge.provide(_PACKAGE, _VERSIONS, _NAME, extra="openai")
