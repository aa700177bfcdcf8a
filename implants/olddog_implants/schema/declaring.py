"""From what a user writes, as keywords or in a manifest, to declarations that fit a schema."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..errors import OlddogError, QueryError
from ..support.messages import shown, suggestion
from .declarations import BRACES, NO_DECLARATIONS, Declarations
from .fields import Field, Schema, Vocabulary, check_names
from .notation import BLANKS, name_key, split_unescaped
from .terms import as_written, parse_value, spell_value

KEYWORDS = ("aliases", "units", "defaults", "locale", "say")

_RESERVED = re.compile(r'[\\";⟦⟧⟨⟩]')
_NUMERAL = re.compile(r"[+-]?[0-9][0-9.,]*")
_ESCAPE = re.compile(r"\\.")


def declare(
    schema: Schema, given: Mapping[str, Any], earlier: Declarations = NO_DECLARATIONS
) -> Declarations:
    """Aliases are added to the earlier ones. Anything else replaces its earlier value."""
    if given.get("locale") is not None:
        _check_locale(_text(given["locale"], "the locale"))
    return fit(schema, given, earlier)


def fit(
    schema: Schema, given: Mapping[str, Any], earlier: Declarations = NO_DECLARATIONS
) -> Declarations:
    """As `declare`, but the locale is taken on trust, so that opening a file needs no Babel."""
    aliases, units, defaults = dict(earlier.aliases), dict(earlier.units), dict(earlier.defaults)
    for field, names in _by_field(schema, given, "aliases"):
        aliases[field.name] = _aliases(field, names, aliases.get(field.name, {}))
    aliased = Declarations({name: spellings for name, spellings in aliases.items() if spellings})
    for field, unit in _by_field(schema, given, "units"):
        units[field.name] = _unit(field, unit)
    for field, value in _by_field(schema, given, "defaults"):
        if field not in schema.inputs:
            raise OlddogError(f"{shown(field.name)} is an output, and only an input has a default")
        defaults[field.name] = _default(field, value, aliased)
    locale, say = given.get("locale"), given.get("say")
    return replace(
        aliased,
        units=units,
        defaults=defaults,
        locale=earlier.locale if locale is None else _text(locale, "the locale"),
        say=earlier.say if say is None else _say(schema, say),
    )


def as_keywords(declarations: Declarations) -> dict[str, Any]:
    """Those that are set, as JSON values that `declare` reads back."""
    aliases = {
        field: {name: list(others) for name, others in names.items()}
        for field, names in declarations.aliases.items()
    }
    units, defaults = dict(declarations.units), dict(declarations.defaults)
    values = aliases, units, defaults, declarations.locale, declarations.say
    return {keyword: value for keyword, value in zip(KEYWORDS, values, strict=True) if value}


def _by_field(
    schema: Schema, given: Mapping[str, Any], keyword: str
) -> Iterator[tuple[Field, Any]]:
    """Where an input and an output share a name, the input is meant."""
    entries = given.get(keyword)
    if entries is None:
        return
    if not isinstance(entries, Mapping) or not all(isinstance(key, str) for key in entries):
        raise OlddogError(f"{keyword} must map fields' names to values, not be {entries!r:.60}")
    fields = {name_key(field.name): field for field in schema.outputs + schema.inputs}
    for name, value in entries.items():
        if (field := fields.get(name_key(_composed(name)))) is None:
            raise OlddogError(f"{keyword}: there is no field {shown(name)}{_hint(schema, name)}")
        yield field, value


def _hint(schema: Schema, wrong: str) -> str:
    names = [field.name for field in schema.inputs + schema.outputs]
    return suggestion(wrong, names) or f"; the fields are {', '.join(names)}"


def _aliases(
    field: Field, given: object, earlier: Mapping[str, tuple[str, ...]]
) -> dict[str, tuple[str, ...]]:
    what, vocabulary = f"the aliases of {shown(field.name)}", field.vocabulary
    if vocabulary is None:
        raise OlddogError(f"{what}: only names and flags have aliases, and it holds no names")
    if not isinstance(given, Mapping):
        raise OlddogError(f"{what} must map each name to its other spellings")
    aliases = {name: list(others) for name, others in earlier.items()}
    owners = {name_key(other): name for name in aliases for other in aliases[name]}
    for written, others in given.items():
        name = _listed_name(vocabulary, _composed(str(written)))
        if name is None:
            hint = suggestion(str(written), vocabulary.codes)
            raise OlddogError(f"{what}: {shown(str(written))} is not one of its names{hint}")
        for other in _spellings(others, f"{what}: {shown(name)}"):
            _check_spelling(other, what, flag=vocabulary.flags)
            rival = _listed_name(vocabulary, other) or owners.get(name_key(other))
            if rival is None and vocabulary.spellings.resembles(other):
                raise OlddogError(f"{what}: {shown(other)} is another spelling of several names")
            is_new = vocabulary.code(other) is None and name_key(other) not in owners
            if rival in (None, name) and is_new:
                owners[name_key(other)] = name
                aliases.setdefault(name, []).append(other)
            elif rival and rival != name:
                role = "an alias of" if name_key(other) in owners else "the name"
                raise OlddogError(
                    f"{what}: {shown(other)} cannot stand for {shown(name)}, "
                    f"since it is already {role} {shown(rival)}"
                )
    return {name: tuple(others) for name, others in aliases.items()}


def _listed_name(vocabulary: Vocabulary, spelling: str) -> str | None:
    code = vocabulary.spellings.find(spelling)
    names = None if code is None else vocabulary.names(code)
    return names[0] if names else None


def _spellings(given: object, what: str) -> list[str]:
    """A list of them, or one string with commas between."""
    if isinstance(given, str):
        given = [other.replace("\\,", ",") for other in split_unescaped(given, ",")]
    if not isinstance(given, Sequence) or not all(isinstance(other, str) for other in given):
        raise OlddogError(f"{what} takes a list of spellings, each of them text")
    return [_composed(other).strip() for other in given]


def _check_spelling(alias: str, what: str, *, flag: bool) -> None:
    check_names([alias], what)
    _refuse_reserved(alias, what)
    if flag and "," in alias:
        raise OlddogError(f"{what}: {shown(alias)} holds a comma, which separates flags")
    if name_key(alias) == "?" or (flag and name_key(alias) == "none"):
        raise OlddogError(f"{what}: the language reserves {shown(alias)}")


def _refuse_reserved(text: str, what: str) -> None:
    if reserved := _RESERVED.search(text):
        raise OlddogError(f"{what}: {shown(text)} holds {reserved[0]}, which the language reserves")


def _unit(field: Field, given: object) -> str:
    what = f"the unit of {shown(field.name)}"
    if not _holds_numbers(field):
        raise OlddogError(f"{what}: only a number has a unit, and it holds {field.kind}")
    return _text(given, what)


def _holds_numbers(field: Field) -> bool:
    if field.vocabulary is None:
        return not field.scale or field.scale.kind == "number"
    # A table's prices, such as 4.90, are kept as names so that they come back as written.
    return not field.is_flags and any(map(_NUMERAL.fullmatch, field.vocabulary.codes))


def _default(field: Field, given: object, aliased: Declarations) -> str:
    what = f"the default of {shown(field.name)}"
    if given is None or isinstance(given, Mapping):
        raise OlddogError(f"{what} must be one of its values, not {given!r:.60}")
    text = _composed(given if isinstance(given, str) else as_written(given)).strip(BLANKS)
    _refuse_reserved(_ESCAPE.sub("", text), what)
    try:
        code = parse_value(field, text, aliased)
    except QueryError as error:
        hint = suggestion(text, field.vocabulary.codes) if field.vocabulary else ""
        raise OlddogError(f"{what}: {error.cause}{hint}") from None
    # A number beyond an open end would be spelled as that end, which the owner did not say.
    return spell_value(field, code) if field.vocabulary else text


def _say(schema: Schema, given: object) -> str:
    say = _text(given, "the sentence to say")
    inputs, outputs = ({name_key(f.name) for f in side} for side in (schema.inputs, schema.outputs))
    for match in BRACES.finditer(say):
        if match[0] in "{}" and match[1] is None:
            raise OlddogError(f"say: a lone {match[0]} must be doubled, as {match[0] * 2}")
        if match[1] is None:
            continue
        if name_key(match[1]) not in inputs | outputs:
            raise OlddogError(f"say: {shown(match[0])} names no field{_hint(schema, match[1])}")
        if name_key(match[1]) in inputs & outputs:
            raise OlddogError(f"say: {shown(match[0])} names both an input and an output")
    return say


def _check_locale(locale: str) -> None:
    from babel import Locale, UnknownLocaleError

    try:
        Locale.parse(locale.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise OlddogError(
            f"the locale {shown(locale)} is not known: write one such as en_GB or de"
        ) from None


def _text(given: object, what: str) -> str:
    if not isinstance(given, str) or not given.strip():
        raise OlddogError(f"{what} must be text that is not blank, not {given!r:.60}")
    check_names([given], what)
    return _composed(given).strip()


def _composed(text: str) -> str:
    """As a table's cells are read."""
    return unicodedata.normalize("NFC", text)
