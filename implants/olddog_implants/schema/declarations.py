"""What a table's owner declares beside its rules: aliases, units, defaults, locale and sentence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .letter_case import Spellings
from .notation import name_key

# A doubled brace, a placeholder, or a brace that is neither.
BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


@dataclass(frozen=True)
class Declarations:
    """Fields and names are spelled as the schema spells them. False if nothing is declared."""

    # For each field, the other spellings of each of its names.
    aliases: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    # Each value is as a query writes it.
    defaults: Mapping[str, str] = field(default_factory=dict)
    locale: str | None = None
    say: str | None = None

    def __bool__(self) -> bool:
        return bool(self.aliases or self.units or self.defaults or self.locale or self.say)

    def sentence(self, values: Mapping[str, str]) -> str | None:
        """`say`, filled in. None if there is none, or if it names a field that has no value."""
        if self.say is None:
            return None
        texts = {name_key(name): text for name, text in values.items()}
        wanted = (match[1] for match in BRACES.finditer(self.say) if match[1] is not None)
        if any(name_key(name) not in texts for name in wanted):
            return None
        return BRACES.sub(
            lambda match: match[0][0] if match[1] is None else texts[name_key(match[1])], self.say
        )

    def name_for(self, field_name: str, spelling: str, *, on_device: bool = False) -> str:
        """The name that an alias stands for. Any other spelling comes back as it is."""
        spellings = self.spellings.get(field_name)
        return (spellings and spellings.find(spelling, on_device=on_device)) or spelling

    @cached_property
    def spellings(self) -> dict[str, Spellings[str]]:
        """For each field that has aliases, the name that each stands for."""
        return {
            field_name: Spellings({other: name for name in names for other in names[name]})
            for field_name, names in self.aliases.items()
        }


NO_DECLARATIONS = Declarations()
