"""Live words as people write them: as the inputs of the first implant."""

from olddog_hw.language.mounts import only_by_name
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.schema.terms import parse_terms

from .socket import Socket


def require_words(implant: Implant, what: str) -> None:
    if implant.schema.is_wide:
        raise OlddogError(f"{what} cannot be used: {only_by_name(implant)}")


def check_state(socket: Socket) -> None:
    """A socket with other implants takes live words even if its first one is wide."""
    if socket.implants and socket.state is not None:
        require_words(socket.implants[0], "a live state")


def parse_state(implant: Implant, terms: str) -> int:
    """As the device reads a query, with the implant's defaults and aliases."""
    require_words(implant, "a live state")
    return parse_terms(implant.schema.inputs, terms, implant.declarations)
