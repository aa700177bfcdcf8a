"""The address space: live words over windows over the bank."""

from dataclasses import dataclass, field

from olddog_hw.language.mounts import Mount, Mounts, only_by_name
from olddog_implants.errors import Fault, QueryError
from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import dotted


@dataclass
class Memory:
    mounts: Mounts = field(default_factory=Mounts)
    live: dict[int, int] = field(default_factory=dict)
    selected: Mount | None = None
    bank: Mount | None = None
    # The last read, for a trigger to report: the mount, if one answered, and the address in it.
    last_read: tuple[Mount | None, int] | None = None

    def select_first(self) -> None:
        self.selected, self.bank = self.mounts.first, self.mounts.first_bank

    def select(self, mount: Mount) -> None:
        self.selected = mount
        if mount.base is None:
            self.bank = mount

    def read(self, address: int) -> int:
        self.last_read = None, address
        if address in self.live:
            return self.live[address]
        for mount in (*self.mounts.windows, self.bank):
            refuse_wide(mount)
            if mount and 0 <= address - mount.start < mount.size:
                self.last_read = mount, address - mount.start
                return mount.implant.lookup(address - mount.start)
        raise QueryError(Fault.ADDRESS, f"nothing is mounted at {dotted(address)}")

    @property
    def inputs(self) -> tuple[Field, ...]:
        return self.selected.implant.schema.inputs if self.selected else ()

    @property
    def outputs(self) -> tuple[Field, ...]:
        return self.selected.implant.schema.outputs if self.selected else ()

    @property
    def vocabularies(self) -> tuple[Vocabulary, ...]:
        return self.selected.implant.schema.vocabularies if self.selected else ()

    def find_name(self, name: str) -> tuple[Field, int]:
        """The first field whose vocabulary has the name, and the name's code."""
        for candidate in self.inputs + self.outputs:
            code = candidate.vocabulary.code(name) if candidate.vocabulary else None
            if code is not None:
                return candidate, code
        raise QueryError(Fault.NAME, f"no vocabulary has the name {name.strip()!r}")


def refuse_wide(mount: Mount | None) -> None:
    """For all that works on words."""
    if mount and mount.implant.schema.is_wide:
        raise QueryError(Fault.WIDTH, only_by_name(mount.implant))
