from decimal import Decimal

import pytest

from olddog.evidence.recognisers.quantities import amounts
from olddog.evidence.recognisers.quantities.amounts import find_amounts, in_unit
from olddog.evidence.recognisers.quantities.units import parse_unit

# text | the field's unit | readings
READINGS = """
1.500||1.5 1500; 1,500||1500; 4,5 kg|kg|4.5; 1.250,00 euros|EUR|1250; 12 500||12500; .5 kg|g|500
EUR 10'400|EUR|10400; €2.150,-|EUR|2150; 1,20,000||120000; 0.500||0.5; 2 500 g bags|g|500 2500
nineteen hundred||1900; a dozen||12; half a dozen||6; a hundred and five||105; twenty-one||21
3 hundred and fifty||350; two hundred and fifty thousand||250000; two point five||2.5
two million three hundred thousand and six||2300006; two fifty||2.5 250; twenty twenty-five||2025
120k||120000; $1.2m|USD|1200000; eleven grand||11000; a quarter of a million||250000; 5k|km|5 5000
one and a half thousand||1500; 2¾ thousand||2750; a million and a half||1500000; ¾||0.75
2 1/2 kg|kg|2.5; half a kilo|g|500; three quarters of an hour|min|45; two and a half kilos|kg|2.5
a year and a half|months|18; a fortnight|days|14; a week|days|7; 3 nights|days|3; 12-month|years|1
5 lb 12 oz|oz|92; 5'11"|in|71; 6 ft 2|in|74; 11 stone 4|lb|158; 11st 4lb|lb|158; 1m80|cm|180
2 kilos and 600 grams|kg|2.6; 1h30|min|90; 1h 30m|min|90; 1 year and 8 months|months|20
five foot eleven|in|71; 12 pounds 50|GBP|12.5; 12 pounds 50|kg|; 7 pounds 4 ounces|GBP|
5 pounds|kg|2.26796185; 5 pounds|GBP|5; 2m|cm|200; 2m|EUR|2000000; 2m|kg|; 2m long||; 2 m||
800 g|kg|0.8; 22KG|kg|22; -40°F|°C|-40; minus 5 degrees|°C|-5; -$5|USD|-5; 20%|%|20; 50p|GBP|0.5
52 weeks|months|12; 1 month|days|28 31; 2 GB|MB|2000 2048; 2 GB|GB|2; 1 gallon|l|3.785411784 4.54609
1 ton|kg|907.18474 1000 1016.0469088; 60 miles an hour|km/h|96.56064; 50 m2|m²|50
5 kg|km|; 5 kg||; $5|EUR|; $5||5; $5|CAD|5; $5 CAD|USD|; 5 Canadian dollars|dollars|; 500 yen|EUR|
4 in Germany||4; 4 in wide|cm|10.16; 2 t-shirts||2; try 5|EUR|5; "5"||5
41 y/o|years|41; a 7-year-old|years|7; 1.000.000.000||1000000000; 3rd||3; fourteenth||14; 3rd|kg|
fİve||5; 800 grms|kg|0.8; weight (lbs): 16|oz|256; $2 and 50 cents|USD|2.5; 5 mW|W|0.005
about 5||5; to order 5000||5000; order 5 kg|kg|5; japan -> 5 kg|kg|5; spread over 3 years|years|3
"""
# text | the field's period | readings
RATES = """
4,000 a month|year|48000; $500 per week|year|26000; 60k/yr|month|5000; 4,000 a month||4000
4000 net a month|year|48000; my monthly income is 4000|year|48000; 2000 every two weeks|year|52000
$300pm|year|3600; 4000 biweekly|year|; 4000 twice a month|year|; 900 every 3 months||900
twice a week|year|104; $20 an hour|week|800 3360; the monthly fee for 4000|year|4000 48000
"""
FLAGS = """
#123|label; no. 5|label; order 55812|label; ref A-1234|label; 2024-118|label; K101|label; A4|label
6:10|label; 7pm|label; +44 20 7946 0958|label; 555-123-4567|label; 2025-02-14|label; 24/7|label
over 5 kg|bound; under 18|bound; up to 3|bound; 5-7 kg|bound; between 3 and 5|bound; 65+|bound
between two hundred and three hundred|bound; a few hundred|bound; 5 kg or more|bound; <5|bound
3 or 4 thousand|bound; 5G|label
in my 30s|bound; 3 to 5 days|bound; nearly 18|bound; I have one for India|word; a couple|word
"""
SPANS = {
    "$5 $6": ["$5", "$6"],
    "in 2024 $500 a week": ["2024", "$500 a week"],
    "12 GB over 6 days": ["12 GB", "6 days"],
    "6 ft 2 adults": ["6 ft", "2"],
    "3 kg to 10115": ["3 kg", "10115"],
    "sizes 1,2,3": ["1", "2", "3"],
    "500 USD 2024": ["500 USD", "2024"],
    "age 45 120k": ["45", "120k"],
    "2024 - 58000": ["2024", "58000"],
    "2x5kg": ["2", "5kg"],
    "have a nice day, a few of us say": [],
}


def rows(table):
    return [row.strip().split("|") for row in table.strip().replace("\n", ";").split(";")]


def decimals(values):
    return tuple(map(Decimal, values.split()))


@pytest.mark.parametrize(("text", "unit", "values"), rows(READINGS))
def test_readings(text, unit, values):
    (amount,) = find_amounts(text)
    assert not (amount.is_label or amount.is_bound or amount.is_word)
    assert in_unit(amount, parse_unit(unit)) == decimals(values)


@pytest.mark.parametrize(("text", "period", "values"), rows(RATES))
def test_periods(text, period, values):
    (amount,) = find_amounts(text)
    assert in_unit(amount, None, period or None) == decimals(values)


@pytest.mark.parametrize(("text", "flag"), rows(FLAGS))
def test_what_is_no_plain_value(text, flag):
    (amount,) = find_amounts(text)
    assert getattr(amount, f"is_{flag}")


@pytest.mark.parametrize(("text", "spans"), SPANS.items())
def test_neighbours_stay_apart(text, spans):
    amounts = find_amounts(text)
    assert [text[a.start : a.end] for a in amounts] == spans
    assert not any(a.is_bound or a.is_label for a in amounts)


@pytest.mark.parametrize("text", ["40 x 30 x 20 cm", "40x30x20cm", "40 by 30 by 20 cm"])
def test_sides_share_their_unit(text):
    assert [in_unit(a, parse_unit("mm")) for a in find_amounts(text)] == [(400,), (300,), (200,)]


@pytest.mark.parametrize(
    ("locale", "values"), [("de", "1500"), ("en_US", "1.5"), ("en-GB", "1.5"), ("??", "1.5 1500")]
)
def test_a_locale_settles_separators(locale, values):
    assert find_amounts("1.500", locale)[0].values == decimals(values)


def test_no_amount_begins_at_a_word_that_the_search_passes_over(monkeypatch):
    text = (
        "minus five, USD 3, rs. 4, half a ton, a few, twice a day, point five, the third, ½, 0xFF, "
        "U+00e9, AB-12, 9:30, an hour, hundreds, a couple of days, zero, (020) 7946 0958, so -.5"
    )
    found = amounts._amounts_in.__wrapped__(text, None)
    monkeypatch.setattr(amounts, "_LIKELY_START", amounts._START)
    assert found == amounts._amounts_in.__wrapped__(text, None) != []
