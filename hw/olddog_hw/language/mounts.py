"""Implants in the socket's address space."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.schema.notation import WORD_BITS, dotted, name_key

from .syntax import MAX_MOUNTS


@dataclass(frozen=True)
class Mount:
    """A window at `base`, or without one a bank."""

    implant: Implant
    base: int | None = None

    @property
    def size(self) -> int:
        return 1 << self.implant.schema.input_bits

    @property
    def start(self) -> int:
        return self.base or 0


class Mounts:
    """Mounts in the order given, checked so that each name and address has one meaning."""

    def __init__(self, mounts: Iterable[Mount] = ()) -> None:
        self._mounts = tuple(mounts)
        if len(self._mounts) > MAX_MOUNTS:
            raise OlddogError(f"a socket mounts at most {MAX_MOUNTS} implants")
        for index, mount in enumerate(self._mounts):
            if mount.base is not None and mount.implant.schema.is_wide:
                raise OlddogError(f"cannot mount at a base: {only_by_name(mount.implant)}")
            if mount.start % mount.size:
                raise OlddogError(
                    f"cannot mount {mount.implant.name} at {dotted(mount.start)}: "
                    f"its base must be a multiple of its size, {mount.size:,}"
                )
            for earlier in self._mounts[:index]:
                _check_pair(earlier, mount)

    def __iter__(self) -> Iterator[Mount]:
        return iter(self._mounts)

    @property
    def windows(self) -> list[Mount]:
        """From the highest priority down."""
        return sorted((m for m in self if m.base is not None), key=lambda mount: mount.size)

    @property
    def first(self) -> Mount | None:
        return next(iter(self), None)

    @property
    def first_bank(self) -> Mount | None:
        return next((mount for mount in self if mount.base is None), None)

    @property
    def by_name(self) -> dict[str, Mount]:
        """What a query or `select` finds for each name's key: the first mount of that implant."""
        return {name_key(mount.implant.name): mount for mount in reversed(self._mounts)}


def only_by_name(implant: Implant) -> str:
    """Why words do not reach a wide implant."""
    has_prefixes = any(field.kind == "prefixes" for field in implant.schema.inputs)
    cause = "takes strings of digits" if has_prefixes else f"is wider than {WORD_BITS} bits"
    return (
        f"{implant.name} {cause}, so it answers named queries only, "
        "and takes no dotted words, live words or microcode"
    )


def _check_pair(earlier: Mount, mount: Mount) -> None:
    name = mount.implant.name
    if mount.base is not None and (mount.base, mount.size) == (earlier.base, earlier.size):
        raise OlddogError(
            f"{earlier.implant.name} and {name} take the same addresses at {dotted(mount.base)}"
        )
    if name_key(name) == name_key(earlier.implant.name):
        from olddog_implants.file_format import implant_to_bytes

        if implant_to_bytes(mount.implant) != implant_to_bytes(earlier.implant):
            raise OlddogError(f"two different implants are called {name!r}; rename one")
