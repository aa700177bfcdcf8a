import numpy as np
import pytest

import olddog
from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import escape


def names(field, *listed, flags=False):
    codes = {name: 1 << k if flags else k for k, name in enumerate(listed)}
    return Field(field, 2, Vocabulary(field[:9], codes, flags=flags))


@pytest.fixture
def warned(caplog):
    def compile(*inputs, outputs=None, **options):
        caplog.clear()
        table = np.zeros(1 << sum(field.bits for field in inputs), int)
        implant = olddog.compile(table, inputs=inputs, outputs=outputs, **options)
        return implant, [message for message in caplog.messages if "!size" in message]

    return compile


@pytest.mark.parametrize("start", ["x", "東", ";;;"])
@pytest.mark.parametrize("excess", [0, 1])
def test_the_warning_starts_where_the_socket_refuses(warned, start, excess):
    name = start + "x" * (1024 + excess - len(f"city: {escape(start)}; n: 0".encode()))
    implant, warnings = warned(names("city", "Rome", name), Field("n", 2))
    with olddog.Socket(implant) as socket:
        forced = socket.feed(f"⟦city: {escape(name)}; n: 0⟧ →".encode()).forced
    assert len(warnings) == (b"!size" in forced) == excess
    assert all("'city'" in w and name[:60] + "…" in w and len(w) < 300 for w in warnings)


def test_one_warning_stands_for_a_field_s_names_and_aliases(warned):
    _, [warning] = warned(names("f", "a", "b" * 2000), aliases={"f": {"a": ["c" * 1500]}})
    assert "'ccc" in warning and "1 more" in warning and "1,503 bytes" in warning


def test_fields_that_fit_alone_but_not_together(warned):
    fields = Field("a" * 600, 1), Field("b" * 700, 1)
    _, [warning] = warned(*fields)
    assert "even the shortest query" in warning and "'bbb" in warning
    assert warned(*fields, defaults={"a" * 600: 0, "b" * 700: 0})[1] == []


def test_what_a_query_may_leave_out_is_named_alone(warned):
    _, [warning] = warned(Field("n", 1), names("f" * 2000, "on", flags=True))
    assert "'fff" in warning and "shortest" not in warning
    _, [warning] = warned(Field("n", 1), name="t" * 2000)
    assert "the implant's name" in warning


def test_outputs_may_be_long(warned):
    long = names("y" * 2000, "z" * 2000)
    assert (
        warned(Field("n", 1), outputs=[long], aliases={long.name: {"z" * 2000: "w" * 2000}})[1]
        == []
    )
