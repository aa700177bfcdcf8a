"""The words that name countries, gathered from pycountry, countryinfo and pyspellchecker.

Their data files are read directly: the libraries' own objects take too long to build.
"""

from __future__ import annotations

import gzip
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

Form = Literal["name", "code", "demonym", "place", "misspelled"]
Key = tuple[str, ...]

# Combining accents belong to their word. A comma is a token, so that no name spans one by chance.
TOKEN = re.compile(r"(?:[^\W_][\u0300-\u036f]*)+|[&,]")

_NAMES = """GB UK|U.K.|Britain|Great Britain; US USA|U.S.|U.S.A.|America|the States; NL Holland;
AE UAE|U.A.E.|Emirates; CD DRC|DR Congo|D.R. Congo|Congo-Kinshasa|Congo DRC|Congo DR|Zaire;
CD Democratic Republic of Congo; CG Congo-Brazzaville|Congo Republic; CG,CD Congo; KP,KR Korea;
KR Republic of Korea|S. Korea; KP DPRK|N. Korea; VG,VI Virgin Islands; VG BVI|UK Virgin Islands;
VI USVI|US Virgin Islands|United States Virgin Islands; MF,SX Saint Martin; MM Burma; LK Ceylon;
MK Macedonia; VA Vatican|Vatican City|Holy See; BA Bosnia; TT Trinidad|Tobago; AG Antigua;
KN Saint Kitts; VC Saint Vincent; FK Falklands; FO Faroes; KY Caymans|Cayman; SJ Svalbard;
BQ Bonaire; CN PRC|Mainland China; SA KSA; IE Republic of Ireland|Eire; XK Kosovo; ZA S. Africa"""
_DEMONYMS = """GB Brit|Briton|English|Scottish|Scot|Welsh|Northern Irish; AU Aussie; NZ Kiwi;
KP,KR Korean; DK Dane; SE Swede; FI Finn; PL Pole; ES Spaniard; TR Turk; RS Serb; HR Croat;
AR Argentine|Argentinian; EC Ecuadorian; IS Icelandic; SI Slovenian; SK Slovakian; SA Saudi;
KZ Kazakh; UZ Uzbek; TJ Tajik; KG Kyrgyz; NP Nepali; PH Filipina|Philippine; MV Maldivian;
CV Cape Verdean; SR Surinamese; BW Botswanan; DJ Djiboutian; HK Hongkonger|Hong Konger; XK Kosovar;
VG,VI Virgin Islander"""
_PLACES = """GB England|Scotland|Wales|Northern Ireland|N. Ireland; US New England|Washington DC;
TR Istanbul; AE Dubai; ID Bali; IN Delhi; UA Kiev; KZ Astana"""
# Phrases that hold a country's name and mean no country.
_NO_COUNTRY = """North America|South America|Latin America|Central America|North American
|South American|Latin American|Central American|Indian Ocean|West Indian|New Guinea|guinea pig
|guinea fowl|North Pole|South Pole|South China Sea|Sea of Japan|Gulf of Mexico|English Channel
|British Isles|Irish Sea|Brussels sprout|Brazil nut|French fries|the states of"""
# Capitals and states that are ordinary words, or as well known in another country.
_UNSOUND_PLACES = """Male|Victoria|The Valley|West Island|Hamilton|Kingston|Georgetown|George Town
|Stanley|Douglas|Plymouth|Jamestown|San Jose|San Juan|Saint John's|Saint George's|Saint-Denis
|Saint-Pierre|Jerusalem|Punjab|Northern Territory|Sucre"""
_SUBDIVIDED = ("US", "CA", "AU", "IN")


@dataclass(frozen=True)
class Entry:
    """What a phrase means. With no codes, it only hides the names inside it."""

    codes: tuple[str, ...]
    form: Form


@dataclass
class Index:
    codes: dict[str, str] = field(default_factory=dict)
    phrases: dict[Key, Entry] = field(default_factory=dict)
    prefixes: set[Key] = field(default_factory=set)

    def add(self, phrase: str, codes: tuple[str, ...], form: Form) -> None:
        """Learn a phrase in its usual spellings. The first meaning given stays."""
        whole = key_of(phrase)
        keys = [whole, key_of(re.sub(r"['’]", "", phrase))]
        for dropped in ({","}, {",", "the"}, {",", "the", "and"}):
            short = tuple(word for word in whole if word not in dropped)
            if len(short) > 1 and whole[0] != "the":
                keys.append(short)
        if form == "demonym" and not whole[-1].endswith(("s", "sh", "ch", "ese", "x", "ic")):
            keys.append((*whole[:-1], whole[-1] + "s"))
        if form == "demonym" and whole[-1].endswith(("sh", "ch")):
            keys += [(*whole[:-1], whole[-1] + end) for end in ("man", "men", "woman", "women")]
        for key in keys:
            self.phrases.setdefault(key, Entry(codes, form))
            self.prefixes.update(key[:n] for n in range(1, len(key) + 1))


def token_key(token: str) -> str:
    """Unlike a word's key, it has no marks in any script, and "St" and "&" are written out."""
    if not token.isascii():
        parts = unicodedata.normalize("NFKD", token.replace("ı", "i"))
        token = "".join(char for char in parts if not unicodedata.combining(char))
    token = token.casefold()
    return {"&": "and", "st": "saint"}.get(token, token)


def key_of(phrase: str) -> Key:
    return tuple(token_key(token) for token in TOKEN.findall(phrase))


def _folder(package: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"recognising countries needs {package}", name=package)
    return Path(spec.origin).parent


def _iso(part: str) -> Any:
    return json.loads((_folder("pycountry") / "databases" / f"iso{part}.json").read_bytes())[part]


def _rows(table: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    for row in table.split(";"):
        codes, phrases = row.split(maxsplit=1)
        for phrase in phrases.split("|"):
            yield phrase, tuple(sorted(codes.split(",")))


def _iso_names(country: dict[str, str]) -> Iterator[str]:
    yield from (country[k] for k in ("name", "common_name", "official_name") if k in country)
    short = re.sub(r" \(.*?\)", "", country["name"])
    yield short
    yield short.partition(",")[0]
    if short.endswith(" Islands") and " and " in short:
        yield short.removesuffix(" Islands")


@cache
def index() -> Index:
    found = Index(codes={"XK": "XK"})
    # These come first, to override the libraries: ISO gives "Congo" to CG alone.
    for phrase, codes in _rows(_NAMES):
        found.add(phrase, codes, "name")
    for country in _iso("3166-1"):
        code = country["alpha_2"]
        found.codes[code] = found.codes[country["alpha_3"]] = code
        for name in _iso_names(country):
            found.add(name, (code,), "name")

    files = sorted((_folder("countryinfo") / "data").glob("*.json"))
    records = [json.loads(path.read_bytes()) for path in files]
    facts = [(r["ISO"]["alpha2"], r) for r in records if r["ISO"]["alpha2"] in found.codes]
    for code, record in facts:
        found.add(record["name"].removeprefix("The "), (code,), "name")
    for phrase, codes in _rows(_DEMONYMS):
        found.add(phrase, codes, "demonym")
    peoples: dict[str, set[str]] = defaultdict(set)
    for code, record in sorted(facts, key=lambda fact: -(fact[1].get("population") or 0)):
        for demonym in filter(None, (record.get("demonym") or "").split(",")):
            # Territories are listed with their state's demonym: Réunion is "French".
            own = demonym[:4] in record["name"] and code != "IO" and code != "TF"
            if own or not peoples[demonym] or demonym.endswith("Islander"):
                peoples[demonym].add(code)
    for demonym, owners in peoples.items():
        found.add(demonym, tuple(sorted(owners)), "demonym")

    for phrase, codes in _rows(_PLACES):
        found.add(phrase, codes, "place")
    places: dict[str, set[str]] = defaultdict(set)
    for code, record in facts:
        capital = record.get("capital")
        if capital and isinstance(capital, str) and "/" not in capital:
            places[capital].add(code)
    for part in _iso("3166-2"):
        if part["code"][:2] in _SUBDIVIDED:
            places[part["name"]].add(part["code"][:2])
    unsound = {key_of(place) for place in _UNSOUND_PLACES.split("|")}
    for place, owners in places.items():
        if len(owners) == 1 and key_of(place) not in unsound:
            found.add(place, tuple(owners), "place")
    for phrase in _NO_COUNTRY.split("|"):
        found.add(phrase, (), "place")
        found.add(phrase.strip() + "s", (), "place")
    return found


@cache
def english() -> dict[str, int]:
    """English words and their frequencies. Proper nouns are among them, with low counts."""
    packed = (_folder("spellchecker") / "resources" / "en.json.gz").read_bytes()
    words: dict[str, int] = json.loads(gzip.decompress(packed))
    return words


def squeeze(word: str) -> str:
    """A word without doubled letters, which are the commonest slip ("morroco")."""
    return "".join(char for i, char in enumerate(word) if word[i - 1 : i] != char)


def shortenings(word: str) -> set[str]:
    """A word, whole and less each letter. Words one edit apart have one of these in common."""
    return {word[:i] + word[i + 1 :] for i in range(len(word) + 1)}


@cache
def spellings() -> dict[str, list[str]]:
    """The words of names and demonyms, by their shortenings."""
    words = {
        word
        for key, entry in index().phrases.items()
        if entry.form != "place" or len(key) > 1 or entry.codes == ("GB",)
        for word in key
        if len(word) >= 5
    }
    table: dict[str, list[str]] = {}
    for word in words:
        for short in shortenings(squeeze(word)):
            table.setdefault(short, []).append(word)
    return table
