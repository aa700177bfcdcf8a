import pycountry
import pytest

from olddog.evidence.recognisers.countries import countries_of, find_countries


def read(text: str) -> str:
    """The mentions in short: "/" joins readings, "?" marks a word and "~" a misspelling."""
    return " ".join(
        "/".join(m.codes) + "?" * m.is_word + "~" * (m.form == "misspelled")
        for m in find_countries(text)
    )


def test_every_iso_name_and_code_resolves_to_itself() -> None:
    two_readings = {"Congo": ("CD", "CG")}
    for country in pycountry.countries:
        name = getattr(country, "common_name", country.name)
        for words in (name, country.name, country.alpha_2, country.alpha_3):
            text = f"destination {words} please"
            found = [(text[m.start : m.end], m.codes) for m in find_countries(text)]
            assert found == [(words, two_readings.get(words, (country.alpha_2,)))]
    for kind in ("name", "alpha_2", "alpha_3"):
        column = {getattr(c, kind): c.alpha_2 for c in pycountry.countries}
        assert countries_of(column, "x") == column


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("American Samoa, Northern Ireland, South Sudan, Papua New Guinea", "AS GB SS PG"),
        ("I am American. Samoa is next", "US WS"),
        ("Dominican Republic or Dominica, Niger or Nigeria", "DO DM NE NG"),
        ("a Dominican in Korea, Congo or the Virgin Islands", "DM/DO KP/KR CD/CG VG/VI"),
        ("New Mexico, New Jersey, New England, New South Wales", "US US US AU"),
        ("South America, Latin Americans, Indian Ocean, guinea pigs", ""),
        ("to TURKIYE, Tu\u0308rkiye, Turkey, swaziland, Burma, Ivory Coast", "TR TR TR SZ MM CI"),
        ("the U.K., U.S., the States, the us, St. Kitts & Nevis", "GB US US US KN"),
        ("Americans, French, Chinese, Indian, Norwegian, Brits", "US FR CN IN NO GB"),
        ("Tokyo, Scotland, Texas, a male in Victoria", "JP GB US"),
        ("turkey, china, polish, Jordan, Georgia", "TR? CN? PL? JO? GE?"),
        ("It is in, so can you tell us? No, im sure we've asked", ""),
        ("to IT, destination NO, DEU, de, standard 2 FR", "IT NO DE DE? FR"),
        ("CAN YOU TELL ME WHAT MY PRICE IS FOR 5 GB", ""),
        ("NEED 8GB COUNTRY MY OR TO GB OR DE", "MY? GB DE"),
        ("5 GB, five GB, 3 KG, 4 PM, my ID, a TV, subject to VAT, in KG, OK", ""),
        ("books 2025-01-02 GB", "GB"),
        ("austrailia sweeden morroco brazillian cananda switserland", "AU~ SE~ MA~ BR~ CA~ CH~"),
        ("new zeland, nothern ireland, malasia, phillipines", "NZ~ GB~ MY~ PH~"),
        ("Austria Iceland Gambia", "AT IS GM"),
        ("greeen standrad pasport finish iseland xambia", ""),
        ("5 lb 12 oz, or 3 LB, to LB", "LB?"),
        ("I have NO idea, books AND food to IT please", "NO? AD? IT"),
        ("", ""),
    ],
)
def test_mentions(text: str, expected: str) -> None:
    assert read(text) == expected


@pytest.mark.parametrize(
    ("names", "field", "expected"),
    [
        ("UK,EL,DE,EU,Other", "zone", "GB GR DE"),
        ("South Korea,US Virgin Islands,Türkiye,Rest of world", "x", "KR VI TR"),
        ("Jordan,Turkey", "residence", "JO TR"),
        ("Congo,France,Spain", "country", "FR ES"),
        ("Congo,DR Congo", "country", "CG CD"),
        ("CA,DE,IN", "shipState", ""),
        ("CA,DE,IN,TX", "destination", ""),
        ("EN,DE,FR,ES", "x", ""),
        ("de,fr,es", "x", ""),
        ("SM,MD,LG", "x", ""),
        ("USD,EUR,CHF", "x", ""),
        ("french,thai,indian", "x", ""),
        ("turkey,chicken,ham", "x", ""),
        ("Jordan,Chad,Georgia,Mary", "x", ""),
    ],
)
def test_columns(names: str, field: str, expected: str) -> None:
    assert " ".join(countries_of(names.split(","), field).values()) == expected


def test_a_huge_column_is_not_of_countries() -> None:
    assert countries_of([f"name {n}" for n in range(100_000)], "country") == {}
