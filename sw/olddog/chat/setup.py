"""What conversations are started with: their options, and the prompt for their socket."""

from collections.abc import Callable
from dataclasses import dataclass

from olddog_implants.errors import OlddogError

from ..prompting.prompt import Prompt
from ..prompting.styles import Style, open_style
from ..runtime.socket import Socket

DEFAULT_MAX_TOKENS = 256


@dataclass(frozen=True)
class ChatOptions:
    max_tokens: int = DEFAULT_MAX_TOKENS
    grammar: bool = True
    style: str = "named"

    def __post_init__(self) -> None:
        if self.max_tokens < 1:
            raise OlddogError(f"a reply needs at least one token, not {self.max_tokens}")


class ChatSetup:
    """A prompt is kept while only the state's value changes, and so is the model's cache of it."""

    def __init__(
        self, options: ChatOptions, extend: Callable[[Prompt], Prompt] = lambda prompt: prompt
    ) -> None:
        self._options, self._extend = options, extend
        self._prompts: dict[object, Prompt] = {}

    def prompt(self, socket: Socket) -> Prompt:
        key = socket.implants, socket.state is None
        if (prompt := self._prompts.get(key)) is None:
            style = check_socket(socket, self._options.style)
            prompt = self._extend(Prompt.teaching(style, socket.state))
            self._prompts = {key: prompt}
        return prompt


def check_socket(socket: Socket, style: str) -> Style:
    """The style for the socket's first implant, if the two go together."""
    if not socket.implants:
        raise OlddogError("a chat needs an implant")
    opened = open_style(style, socket.implants[0], ascii=socket.ascii)
    if style == "microcode" and not socket.microcode:
        raise OlddogError("the microcode style needs a socket with microcode=True")
    if style != "named" and any(base is not None for base in socket.bases):
        raise OlddogError(f"the {style} style reads from address 0: mount no implant at a base")
    return opened
