"""A DMN file's own elements, each with its line. Diagrams and tools' extensions are left out."""

import io
import re
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax import ContentHandler, SAXParseException, handler
from xml.sax.xmlreader import AttributesNSImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from olddog_implants.errors import OlddogError
from olddog_implants.support.messages import shown

MOST_BYTES = 32 << 20
MOST_ELEMENTS = 500_000
MOST_DEPTH = 100

# DMN 1.1 has the first two forms, and later versions the last.
_NAMESPACE = re.compile(
    r"https?://www\.omg\.org/spec/DMN/(20151101/dmn(11)?\.xsd|20[0-9]{6}/MODEL/?)"
)

_Name = tuple[str | None, str]


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    file: str
    line: int
    attributes: dict[str, str]
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def first(self, tag: str) -> "Element | None":
        return next((child for child in self.children if child.tag == tag), None)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "").strip()

    def text(self, tag: str = "text") -> str:
        """That of a child, or nothing."""
        child = self.first(tag)
        return "".join(child.pieces).strip() if child else ""

    def error(self, cause: object) -> OlddogError:
        return OlddogError(f"{self.file}:{self.line}: {cause}")


def read_definitions(path: Path) -> Element:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise OlddogError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MOST_BYTES:
        raise OlddogError(f"{path}: a DMN file may have at most {MOST_BYTES >> 20} MB")
    # One piece, since expat scans a long token again for each piece that it is fed.
    parser = DefusedExpatParser(bufsize=MOST_BYTES, forbid_dtd=True)
    parser.setFeature(handler.feature_namespaces, True)
    parser.setContentHandler(builder := _Builder(str(path), parser))
    try:
        parser.parse(io.BytesIO(data))
    except SAXParseException as error:
        cause = f"this is not well-formed XML: {error.getMessage()}"
        raise OlddogError(f"{path}:{error.getLineNumber()}: {cause}") from None
    except DefusedXmlException:
        cause = "a DOCTYPE is refused, since it can declare entities; DMN needs none"
        raise OlddogError(f"{path}:{parser.getLineNumber()}: {cause}") from None
    except (LookupError, ValueError):
        raise OlddogError(f"{path}:1: its encoding cannot be read; save it as UTF-8") from None
    return builder.document.children[0]


class _Builder(ContentHandler):
    def __init__(self, file: str, parser: DefusedExpatParser) -> None:
        super().__init__()
        self.document = Element("", file, 0, {})
        self._parser = parser
        self._open = [self.document]
        self._namespace: str | None = None
        self._count = 0

    def startElementNS(self, name: _Name, qname: str | None, attrs: AttributesNSImpl) -> None:
        namespace, tag = name
        attributes = {key: value for (owner, key), value in attrs.items() if owner is None}
        element = Element(tag, self.document.file, self._parser.getLineNumber() or 1, attributes)
        self._count += 1
        if self._count == 1:
            if tag != "definitions" or not _NAMESPACE.fullmatch(namespace or ""):
                found = f"{shown(tag)} in the namespace {shown(namespace or '')}"
                raise element.error(f"this is not DMN 1.1 or later: it starts with {found}")
            self._namespace = namespace
        if self._count > MOST_ELEMENTS:
            raise element.error(f"a DMN file may have at most {MOST_ELEMENTS:,} elements")
        if len(self._open) > MOST_DEPTH:
            raise element.error(f"elements may be nested at most {MOST_DEPTH} deep")
        if self._open[-1].tag == "text" and self._open[-2].tag.endswith(("Entry", "Values")):
            raise element.error(f"a cell holds the element {shown(tag)}; write < as &lt;")
        if namespace == self._namespace:
            self._open[-1].children.append(element)
        self._open.append(element)

    def endElementNS(self, name: _Name, qname: str | None) -> None:
        self._open.pop()

    def characters(self, content: str) -> None:
        if self._open[-1].tag in ("text", "typeRef"):
            self._open[-1].pieces.append(content)
