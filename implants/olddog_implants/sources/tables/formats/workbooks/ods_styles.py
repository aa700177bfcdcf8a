"""An OpenDocument cell's style, as the format code that Excel would have for it."""

from typing import Any

from ..limits import MAX_NESTING

# An empty symbol stands for that of the computer that opens the file.
LOCAL_CURRENCY = "[$]"

_LETTERS = {"year": "y", "month": "m", "day": "d", "hours": "h", "minutes": "m", "seconds": "s"}
_FIXED = {"text-content": "@", "day-of-week": "ddd", "am-pm": "AM/PM", "fraction": "# ?/?"}
_MOST_DIGITS = 100


class Styles:
    def __init__(self, document: Any) -> None:
        def named(query: str) -> dict[str | None, Any]:
            elements = (
                element
                for part in (document.styles, document.content)
                for element in part.root.get_elements(f"*[not(self::office:body)]/{query}")
            )
            return {element.get_attribute_string("style:name"): element for element in elements}

        self._cells = named("style:style[@style:family = 'table-cell']")
        self._numbers = named("number:*")
        self._hidden = named("style:style[style:table-properties/@table:display = 'false']")
        self._codes: dict[str | None, str] = {None: "General"}

    def is_hidden(self, table_style: str | None) -> bool:
        return table_style in self._hidden

    def format_code(self, cell_style: str | None) -> str:
        if cell_style not in self._codes:
            style = self._number_style(cell_style)
            self._codes[cell_style] = "General" if style is None else self._code(style)
        return self._codes[cell_style]

    def _number_style(self, name: str | None) -> Any:
        for _ in range(MAX_NESTING):
            if name not in self._cells:
                break
            if data_style := self._cells[name].get_attribute_string("style:data-style-name"):
                return self._numbers.get(data_style)
            name = self._cells[name].get_attribute_string("style:parent-style-name")
        return None

    def _code(self, style: Any) -> str:
        """Other styles take the values that pass their tests, and this one the rest."""
        sections = []
        for case in style.get_elements("style:map"):
            test = case.get_attribute_string("style:condition").removeprefix("value()")
            other = self._numbers[case.get_attribute_string("style:apply-style-name")]
            sections.append(f"[{test.replace('!=', '<>')}]{_section(other)}")
        return ";".join([*sections, _section(style)])


def _section(style: Any) -> str:
    codes = []
    elapsed = style.get_attribute_string("number:truncate-on-overflow") == "false"
    for part in style.children:
        kind = part.tag.removeprefix("number:")
        if kind in _LETTERS:
            letters = _LETTERS[kind] * (1 + (part.get_attribute_string("number:style") == "long"))
            places = _setting(part, "decimal-places")
            codes += [f"[{letters}]" if elapsed else letters, "." + "0" * places if places else ""]
            elapsed = False
        elif kind in ("number", "scientific-number"):
            codes.append(_digits(part) + "E+00" * (kind != "number"))
        elif kind == "currency-symbol":
            codes.append(f"[${part.text}]")
        elif kind == "text" and style.tag == "number:percentage-style":
            codes.append("%".join(map(_quoted, part.text.split("%"))))
        else:
            codes.append(_quoted(part.text) if kind == "text" else _FIXED.get(kind, ""))
    return "".join(codes)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '"\\""') + '"'


def _setting(element: Any, name: str, default: int = 0) -> int:
    return min(int(element.get_attribute_string(f"number:{name}") or default), _MOST_DIGITS)


def _digits(number: Any) -> str:
    places = _setting(number, "decimal-places", -1)
    if places < 0:
        return "General"
    texts = {_setting(text, "position"): text.text for text in number.children}
    zeros = _setting(number, "min-integer-digits")
    whole = ""
    for position in range(max(zeros, 1, *(position + 1 for position in texts))):
        digit = "0" if position < zeros else "#"
        whole = digit + (_quoted(texts[position]) if position in texts else "") + whole
    if number.get_attribute_string("number:grouping") == "true":
        whole = "#," + whole
    # Before OpenDocument 1.3, LibreOffice kept this under a namespace of its own.
    least = next(iter(number.xpath("@*[local-name() = 'min-decimal-places']")), places)
    fraction = ("0" * min(int(least), places)).ljust(places, "#")
    thousands = (number.get_attribute_string("number:display-factor") or "").count("000")
    return whole + ("." + fraction if places else "") + "," * thousands
