"""The options by which a table's owner declares aliases, units, defaults, locale and sentence."""

import argparse
from typing import Any

from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Schema
from olddog_implants.schema.notation import name_key

_FORMS = {"--alias": "FIELD:NAME=OTHER,…", "--unit": "FIELD=UNIT", "--default": "FIELD=VALUE"}


def add_declaration_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("declarations, for any source")
    for flag, meaning in (
        ("--alias", "other spellings of a name or a flag"),
        ("--unit", "the unit that a number is in"),
        ("--default", "the value of an input that a query leaves out"),
    ):
        group.add_argument(
            flag, metavar=_FORMS[flag], action="append", help=f"{meaning}; repeatable"
        )
    group.add_argument("--locale", help="how the table's users write numbers and dates, as en_GB")
    group.add_argument(
        "--say", metavar="SENTENCE", help="the sentence for an answer, with {field} for each value"
    )


def declaration_options(options: argparse.Namespace, schema: Schema) -> dict[str, Any]:
    """As keywords for `declare`."""
    fields = {name_key(field.name) for field in schema.inputs + schema.outputs}
    aliases: dict[str, dict[str, str]] = {}
    for text in options.alias or ():
        field, assignment = _split("--alias", text, ":", fields)
        # A name may hold an equals sign, as `>=65` does.
        name, _, others = assignment.rpartition("=")
        if not (name.strip() and others.strip()):
            raise _malformed("--alias", text)
        names = aliases.setdefault(field, {})
        names[name] = f"{names[name]},{others}" if name in names else others
    return {
        "aliases": aliases,
        "units": dict(_split("--unit", text, "=", fields) for text in options.unit or ()),
        "defaults": dict(_split("--default", text, "=", fields) for text in options.default or ()),
        "locale": options.locale,
        "say": options.say,
    }


def _split(flag: str, text: str, separator: str, fields: set[str]) -> tuple[str, str]:
    """A field's name and what follows it. Either may hold the separator."""
    places = [place for place, character in enumerate(text) if character == separator]
    if not places:
        raise _malformed(flag, text)
    place = next((place for place in places if name_key(text[:place]) in fields), places[0])
    field, rest = text[:place].strip(), text[place + 1 :].strip()
    if not (field and rest):
        raise _malformed(flag, text)
    return field, rest


def _malformed(flag: str, text: str) -> OlddogError:
    return OlddogError(f"{flag} takes {_FORMS[flag]}, not {text!r}")
