import datetime
import os
import subprocess
import sys
import unicodedata

import numpy as np
import pytest

import olddog
from olddog_implants import bundled
from olddog_implants.diagram.diagram import COVERED
from olddog_implants.file_format import implant_to_bytes
from olddog_implants.loading import open_source
from tests.support import olddog as run


def column(field, words):
    codes = (words >> np.uint64(field.shift) & np.uint64(field.top)).tolist()
    if not field.vocabulary:
        return codes
    names = {code: name for name, code in field.vocabulary.codes.items()}
    return [names[code] for code in codes]


def test_calendar_on_every_day():
    calendar = olddog.Implant.load("calendar")
    days = map(datetime.date.fromordinal, range(1, datetime.date.max.toordinal() + 1))
    addresses = np.fromiter((day.year << 9 | day.month << 5 | day.day for day in days), np.uint32)
    results = calendar.batch_reader.read_many(addresses)
    ordinals = np.arange(1, len(addresses) + 1)
    new_years = np.array([datetime.date(year, 1, 1).toordinal() for year in range(1, 10_000)])
    first_week = np.array([datetime.date.fromordinal(day).isoweekday() for day in range(1, 8)])
    day_of_year = ordinals - new_years[(addresses >> 9) - 1] + 1
    assert (results == COVERED | first_week[(ordinals - 1) % 7] << 9 | day_of_year).all()
    assert calendar.facts == len(addresses), "so no impossible date is covered"
    week = [calendar.ask(year=2024, month=2, day=day)["weekday"] for day in range(23, 30)]
    assert " ".join(week) == "Friday Saturday Sunday Monday Tuesday Wednesday Thursday"


def test_unicode_on_every_code_point():
    unicode = olddog.Implant.load("unicode")
    characters = list(map(chr, range(0x110000)))
    results = unicode.batch_reader.read_many(np.arange(len(characters), dtype=np.uint32))
    assert (results >= COVERED).all() and unicode.facts == len(characters)
    properties = {
        "category": unicodedata.category,
        "bidirectional": lambda c: unicodedata.bidirectional(c) or "none",
        "width": lambda c: unicodedata.east_asian_width(c),
        "combining": unicodedata.combining,
        "mirrored": lambda c: ["no", "yes"][unicodedata.mirrored(c)],
        "digit": lambda c: str(unicodedata.decimal(c, "none")),
    }
    for field in unicode.schema.outputs:
        expected = list(map(properties[field.name], characters))
        if field.name == "width":
            pairs = zip(map(unicodedata.category, characters), expected, strict=True)
            expected = ["none" if category == "Cn" else width for category, width in pairs]
        agree = column(field, results) == expected
        assert agree, field.name
    assert unicode.provenance["unicode_version"] == unicodedata.unidata_version


def test_tutorial():
    advice = olddog.Implant.load("tutorial").ask(room="Construction Zone", items=["Morph Ball"])
    assert advice == {"next": "Missile Room", "gain": ["Missiles"]}


def test_a_bundled_name_opens_as_a_source():
    assert "U+0041 LATIN CAPITAL LETTER A" in open_source("unicode").explain(65)
    assert [open_source(name).name for name in bundled.NAMES] == list(bundled.NAMES)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OLDDOG_CACHE", str(tmp_path))
    return tmp_path / "implants"


def test_a_damaged_entry_is_rebuilt(cache):
    whole = implant_to_bytes(olddog.Implant.load("tutorial"))
    (entry,) = cache.glob("*.implant")
    entry.write_bytes(whole[:-5])
    assert implant_to_bytes(olddog.Implant.load("tutorial")) == whole == entry.read_bytes()


def test_the_entry_follows_the_unicode_version(cache, monkeypatch):
    olddog.Implant.load("unicode")
    monkeypatch.setattr(unicodedata, "unidata_version", "99.0.0")
    assert olddog.Implant.load("unicode").provenance["unicode_version"] == "99.0.0"


def test_an_unusable_cache_costs_only_time(cache, caplog):
    cache.write_text("a file in the folder's place")
    assert olddog.Implant.load("tutorial").name == "tutorial"
    assert "OLDDOG_CACHE" in caplog.text


def test_two_processes_compile_once(cache):
    command = [sys.executable, "-m", "olddog", "lookup", "calendar", "year: 2000; month: 1; day: 1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    both = [subprocess.Popen(command, **pipes) for _ in range(2)]
    outputs, errors = zip(*(process.communicate() for process in both), strict=True)
    assert outputs == ("weekday: Saturday; day_of_year: 1\n",) * 2
    assert "".join(errors).count("compiling calendar") == 1


def test_compiled_implants_open_without_the_bdd_library(cache, tmp_path):
    olddog.Implant.load("tutorial").save(tmp_path / "saved.implant")
    program = (
        "import sys, olddog\n"
        "for name in 'tutorial', 'saved.implant': olddog.Implant.load(name).ask(room='Climb')\n"
        "assert 'oxidd' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


@pytest.mark.parametrize("name", ["tutorial", "calendar"])
def test_bytes_do_not_depend_on_the_hash_seed_or_folder(name, tmp_path):
    for seed in "12":
        (tmp_path / seed).mkdir()
        environment = os.environ | {"PYTHONHASHSEED": seed}
        run("compile", name, "-o", "out.implant", cwd=tmp_path / seed, env=environment)
    assert (tmp_path / "1/out.implant").read_bytes() == (tmp_path / "2/out.implant").read_bytes()
