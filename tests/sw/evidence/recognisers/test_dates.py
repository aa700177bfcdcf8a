from datetime import date

import pytest

from olddog.evidence.recognisers.dates import find_dates

SATURDAY = date(2026, 12, 26)
# text | readings, with a span of days as first..last
READINGS = """
2025-02-14|2025-02-14; 2025-02-14T10:00|2025-02-14; 23/08/2025|2025-08-23; 5Mar2027|2027-03-05
04/05/2027|2027-04-05 2027-05-04; 5.3.25|2025-03-05 2025-05-03; March 5th 2025|2025-03-05
Nov 17 '25|2025-11-17; the fourteenth of October 2024|2024-10-14; March 5, 2025|2025-03-05
twenty-first of April|2027-04-21; the second of May|2027-05-02; on 23/08|2027-08-23
May I ask about 9 April 2027?|2027-04-09; Friday 9 April|2027-04-09; 5 March last year|2025-03-05
today|2026-12-26; tomorrow|2026-12-27; day after tomorrow|2026-12-28; yesterday|2026-12-25
next Friday|2027-01-01 2027-01-08; this Monday|2026-12-28; Tuesday next week|2026-12-29
in three weeks|2027-01-16; two days ago|2026-12-24; in 2 months|2027-02-26; a year ago|2025-12-26
a week from tomorrow|2027-01-03; 2 days before 1 May 2027|2027-04-29; 3 nights from 1 May|2027-05-01
next month|2027-01-01..2027-01-31; last year|2025-01-01..2025-12-31; 3-5 May|2027-05-03..2027-05-05
March 2025|2025-03-01..2025-03-31; we may come in 2027|2027-01-01..2027-12-31
in May|2027-05-01..2027-05-31; in June 5 kg|2027-06-01..2027-06-30; 5 March 2000 euros|2027-03-05
Christmas Day|2027-12-25; New Year's Eve 2025|2025-12-31; the 3rd of next month|2027-01-03
30 February 2027|; 31/02/2027|; Monday 9 April 2027|
"""
NO_DATES = """
may I march; we sat in the sun; to; a second; 12; 2 1/2; invoice 2024-118; in 2019
the 2 may be late; Jan and April agree; Good Friday; every Monday
this may help; 2027 euros; order 2027; version 1.2.10; 10.0.0.1; on the 3rd floor
"""


def rows(table):
    return [row.strip().split("|") for row in table.strip().replace("\n", ";").split(";")]


def read(text, **options):
    (mention,) = find_dates(text, today=SATURDAY, **options)
    return " ".join(str(a) if a == b else f"{a}..{b}" for a, b in mention.readings)


@pytest.mark.parametrize(("text", "readings"), rows(READINGS))
def test_readings(text, readings):
    assert read(text, years=range(2027, 2028)) == readings


@pytest.mark.parametrize("text", [text for (text,) in rows(NO_DATES)])
def test_what_is_no_date(text):
    assert find_dates(text, today=SATURDAY, years=range(2027, 2028)) == []


def test_a_missing_year():
    assert read("5 March") == "2026-03-05 2027-03-05"
    assert read("5 March", years=range(2023, 2025)) == "2023-03-05 2024-03-05"


@pytest.mark.parametrize(
    ("locale", "readings"),
    [("en_US", "2027-04-05"), ("de", "2027-05-04"), ("en", "2027-04-05 2027-05-04")],
)
def test_a_locale_settles_the_order(locale, readings):
    assert read("04/05/2027", locale=locale) == readings


def test_the_first_of_two_dates_shares_the_year():
    first, _ = find_dates("28 Dec to 3 Jan 2026", today=SATURDAY)
    assert first.readings == ((date(2025, 12, 28),) * 2,)


def test_a_bound_is_marked():
    assert find_dates("before 1 July 2025", today=SATURDAY)[0].is_bound
