import pytest

from olddog.evidence.recognisers.quantities.units import parse_unit, period_of, unit_of

DESCRIPTION = "The price in euros, by weight, amount in pounds and annual income in dollars."
SPELLINGS = {
    "kilograms": "kg", "€": "EUR", "eur": "EUR", "dollars": "$", "%": "%", "°C": "°C", "GB": "GB",
    "months": "months", "m2": "m²", "km/h": "km/h", "kWh": "kWh", "Swiss francs": "CHF",
    "seats": None, "pages": None, "": None,
}  # fmt: skip
HEADERS = {
    "weight_kg": "kg", "Length (cm)": "cm", "durationDays": "days", "rate_percent": "%",
    "age": "years", "min_age": "years", "age_months": "months", "days": "days", "nights": "nights",
    "area_m2": "m²", "energy_kWh": "kWh", "speed_km_h": "km/h", "km_per_year": "km",
    "duration_min": "min", "length_in": "in", "weight_pounds": "lb", "Fee €": "EUR",
    "amount": "GBP", "annual income": "$", "price": "EUR", "years_of_service": "years",
    "weight": None, "year": None, "tax_year": None, "check_in": None, "score_min": None,
    "second": None, "day_of_week": None, "cost_per_kg": None, "option_c": None, "item(s)": None,
    "opt_in": None, "mini_bar": None,
}  # fmt: skip
PERIODS = {
    "annual income": "year", "monthly_spend": "month", "km_per_year": "year", "hours/week": "week",
    "hourlyRate": "hour", "year": None, "days": None,
}  # fmt: skip


@pytest.mark.parametrize(("text", "symbol"), SPELLINGS.items())
def test_spellings(text, symbol):
    assert getattr(parse_unit(text), "symbol", None) == symbol


@pytest.mark.parametrize(("name", "symbol"), HEADERS.items())
def test_a_fields_unit(name, symbol):
    assert getattr(unit_of(name, DESCRIPTION), "symbol", None) == symbol


@pytest.mark.parametrize(
    ("name", "description", "symbol"),
    [
        ("screen_in", "Cases for screens of 5 to 13 inches.", "in"),
        ("tyre_bar", "Load limits by tyre pressure.", "bar"),
        ("stay_min", "Parking is charged by the minute.", "min"),
    ],
)
def test_an_ending_that_is_also_a_word_needs_the_description(name, description, symbol):
    assert (unit_of(name), unit_of(name, description).symbol) == (None, symbol)


@pytest.mark.parametrize(("name", "period"), PERIODS.items())
def test_a_fields_period(name, period):
    assert period_of(name) == period
