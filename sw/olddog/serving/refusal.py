"""Why a request ends without its answer."""

from olddog_implants.errors import OlddogError


class Refusal(OlddogError):
    """A request that is turned down with a status other than 400."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status
