"""How units and currencies are spelled. pint's own names would take "a" and "at" for units."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache


@dataclass(frozen=True)
class Unit:
    """`meanings` are pint's names or currency codes, the likeliest first."""

    symbol: str
    kind: str
    meanings: tuple[str, ...]

    @property
    def is_money(self) -> bool:
        return self.kind == "money"


# Each entry is `symbol = meanings: other spellings`. A `+` stands for an optional plural s.
_UNITS = {
    "mass": """kg = kg: kgs, kgm, kilo+, kilogram+, kilogramme+; g = g: gm+, gr, gram+, gramme+;
        mg = mg: milligram+; µg = ug: μg, ug, mcg, microgram+; lb = lb: lbs, pound+;
        oz = oz: ozs, ounce+; st = stone: stone+; t = tonne: tonne+, metric ton+;
        tons = tonne short_ton long_ton: ton; carats = carat: carat""",
    "length": """m = m: metre+, meter+, mtr+; cm = cm: cms, centimetre+, centimeter+;
        mm = mm: millimetre+, millimeter+; km = km: kms, kilometre+, kilometer+;
        in = inch: inch, inches, ins, ", ”, ″, ''; ft = ft: foot, feet, ', ’, ′;
        yd = yd: yds, yard+; miles = mile: mile, mi; nmi = nmi: nautical mile+""",
    "area": """m² = m**2: m2, sqm, sq m, square metre+, square meter+; cm² = cm**2: cm2, sq cm;
        ft² = ft**2: ft2, sqft, sq ft, sq feet, square foot, square feet; mm² = mm**2: mm2;
        km² = km**2: km2, sq km, square kilometre+, square kilometer+; acres = acre: acre;
        mi² = mile**2: sq mi, square mile+; yd² = yd**2: sq yd, square yard+;
        in² = inch**2: sq in, square inch, square inches; ha = hectare: hectare+""",
    "volume": """l = l: ltr+, litre+, liter+; ml = ml: millilitre+, milliliter+; cl = cl:;
        hl = hl: hectolitre+, hectoliter+;
        cc = cc: cm3, cm³; m³ = m**3: m3, cbm, cubic metre+, cubic meter+;
        ft³ = ft**3: ft3, cu ft, cubic foot, cubic feet; US gal = gallon: us gallon+;
        gal = gallon imperial_gallon: gallon+; imp gal = imperial_gallon: imperial gallon+,
        uk gallon+; pints = pint imperial_pint: pint; quarts = quart imperial_quart: quart, qt;
        fl oz = floz imperial_floz: floz, fluid ounce+""",
    "time": """years = year: year, yr+, y, y/o, yo, y.o; months = month: month, mo+, mth+;
        weeks = week: week, wk+; fortnights = fortnight: fortnight; days = day: day, d;
        nights = day: night; h = hour: hr+, hour+; min = minute: mins, minute+;
        s = second: sec+, second+; ms = ms: millisecond+; decades = decade: decade""",
    "speed": """km/h = km/hour: kmh, kph, kmph, km/hr, km per hour, km an hour,
        kilometres per hour, kilometers per hour, kilometres an hour, kilometers an hour;
        mph = mph: miles per hour, miles an hour; knots = knot: knot, kts;
        m/s = m/s: metres per second, meters per second""",
    "temperature": """°C = degC: c, ℃, celsius, centigrade, degc, deg c, degrees c,
        degree+ celsius, degrees centigrade; °F = degF: f, ℉, fahrenheit, degf, deg f, degrees f,
        degree+ fahrenheit; kelvin = kelvin:; ° = : deg, degree+""",
    "data": """bytes = byte: byte; kB = kB KiB: kilobyte+; MB = MB MiB: megabyte+, meg+;
        GB = GB GiB: gigabyte+, gig+; TB = TB TiB: terabyte+; KiB = KiB:; MiB = MiB:;
        GiB = GiB:; TiB = TiB:; Mbit = Mbit: megabit+; Gbit = Gbit: gigabit+""",
    "bandwidth": """kbps = kbit/s: kbit/s; Mbps = Mbit/s: mbit/s; Gbps = Gbit/s: gbit/s""",
    "energy": """kWh = kWh: kilowatt hour+; Wh = Wh: watt hour+; MWh = MWh: megawatt hour+;
        kJ = kJ: kilojoule+; joules = J: joule; kcal = kcal: calorie+; BTU = BTU:""",
    "power": """W = W: watt+; kW = kW: kilowatt+; MW = MW: megawatt+; milliwatts = mW: milliwatt;
        hp = hp: bhp, horsepower""",
    "voltage": "V = V: volt+; kV = kV: kilovolt+",
    "current": "amps = A: amp, ampere+; mA = mA: milliamp+",
    "charge": "mAh = mAh:; Ah = Ah:",
    "pressure": "bar = bar:; psi = psi:; kPa = kPa:; hPa = hPa: mbar; mmHg = mmHg:",
    "frequency": "Hz = Hz: hertz; kHz = kHz:; MHz = MHz:; GHz = GHz:",
    "share": "% = percent: percent, per cent, pct, percentage; ‰ = permille: per mille",
}
CENTS = Unit("cents", "money", ())
# Currencies whose code or name is more often an ordinary word.
WORDLIKE_CURRENCIES = frozenset(
    {"all", "bam", "bob", "cop", "cup", "gel", "mad", "mop", "pen", "ron", "rub", "sos", "top"}
    | {"try", "real", "mark", "marks", "sum", "gold", "sol", "som", "soms"}
)
_SLANG = {"buck": "dollar", "bucks": "dollar", "quid": "gbp", "sterling": "gbp", "rmb": "cny"}
_SLANG |= {"pounds sterling": "gbp", "us$": "usd", "c$": "cad", "au$": "aud", "rs": "rupee"}
_SLANG |= {"$": "dollar", "kr": "krona", "zł": "pln", "₽": "rub", "₺": "try"}
# Only these spellings depend on letter case.
_CASED = {"Mb": ("mb", "mbit"), "Gb": ("gb", "gbit"), "mW": ("milliwatt",)}
_LONGEST_SPELLING = 32
_SPELLING_END = re.compile(r"[^\W\d_](?![^\W\d_])|[23](?!\d)|[^\w\s.,-]")


def units_named(spelling: str) -> tuple[Unit, ...]:
    """More than one for a word such as "pounds"."""
    if spelling in _CASED:
        return tuple(unit_spellings()[name][0] for name in _CASED[spelling])
    key = re.sub(r"[\s-]+", " ", spelling.lower().replace("º", "°").replace("° ", "°"))
    return unit_spellings().get(key.replace(". ", " "), ())


def units_at(text: str, start: int) -> tuple[tuple[Unit, ...], int]:
    """The units with the longest spelling that begins at `start`, and where it ends."""
    window = text[start : start + _LONGEST_SPELLING].partition("\n")[0]
    for match in reversed(list(_SPELLING_END.finditer(window))):
        if units := units_named(window[: match.end()]):
            return units, start + match.end()
    return (), start


@cache
def unit_spellings() -> dict[str, tuple[Unit, ...]]:
    found: dict[str, tuple[Unit, ...]] = {}
    for kind, entries in _UNITS.items():
        for entry in entries.split(";"):
            symbol, meanings, others = (part.strip() for part in re.split("[=:]", entry))
            unit = Unit(symbol, kind, tuple(meanings.split()))
            for name in filter(None, map(str.strip, [symbol.lower(), *others.split(",")])):
                found[name.replace("+", "")] = found[name.replace("+", "s")] = (unit,)
    money = _currencies()
    found["pound"] = found["pounds"] = (*found["lb"], money["gbp"])
    return {name: (unit,) for name, unit in money.items()} | found


def _currencies() -> dict[str, Unit]:
    from babel import Locale, numbers
    from babel.core import get_global

    in_use = {
        code
        for history in get_global("territory_currencies").values()
        for code, _, withdrawn, is_tender in history
        if is_tender and not withdrawn
    }
    english = Locale("en")
    codes: dict[str, list[str]] = defaultdict(list)
    # A shared name such as "dollars" means the first of its currencies, where it is a field's.
    for code in sorted(in_use, key=lambda c: (c not in ("USD", "GBP", "INR", "CHF"), c)):
        names = {numbers.get_currency_name(code, n, english).lower() for n in (1, 2)}
        names |= {name.split()[-1] for name in names} - WORDLIKE_CURRENCIES
        for name in names | {code.lower(), numbers.get_currency_symbol(code, english).lower()}:
            codes[name].append(code)
    codes["¥"].append("CNY")
    codes["krona"] = codes["kronor"] + codes["kroner"]
    units = {
        name: Unit(shared[0] if len(shared) == 1 else name, "money", tuple(shared))
        for name, shared in codes.items()
    }
    units["dollar"] = units["dollars"] = replace(units["dollar"], symbol="$")
    units |= {name: units[meant] for name, meant in _SLANG.items()}
    return units | dict.fromkeys(("cent", "cents", "¢", "p", "pence"), CENTS)
