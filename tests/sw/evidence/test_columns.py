"""The ways in which a column's name says how people give its value."""

import pytest


@pytest.mark.parametrize(
    ("table", "turns", "gist"),
    [
        ("mat", "80 cm wide and 200 cm long", "200; 80"),
        ("mat", "lenght 180 cm widht 60 cm", "180; 60"),
        ("mat", "it is 80 cm and 200 cm", "asked length_cm width_cm"),
        ("hoist", "gate 3: 480 kg at 27 m", "27; 480"),
        ("unitless", "the price for 3 kg?", "asked weight"),
        ("unitless", "the price for 3 kg? >> yes", "3"),
        ("upgrade", "Replace my Gold with Bronze", "Gold; Bronze"),
        ("upgrade", "I want Bronze, and I'm on Gold", "Gold; Bronze"),
        ("duty", "toys, and it isn't a gift", "toys; 0"),
        ("duty", "a gift of books", "books; 1"),
        ("life", "gold, and I don't smoke", "gold; no"),
        ("life", "gold, none of us are smokers", "gold; no"),
        ("ferry", "Aldwick to Brill >> and from there on to Corsey?", "Brill; Corsey"),
        ("ferry", "Aldwick to Brill >> and then to Corsey?", "asked from"),
        ("ferry", "I want to sail to Corsey. What is the fare to Corsey?", "listed from"),
        ("ferry", "Corsey is lovely. How much is it to Corsey?", "asked from"),
        ("ferry", "from Corsey to Corsey", "Corsey; Corsey"),
        ("ferry", "Brill via Corsey to Aldwick", "Brill; Aldwick"),
        ("ferry", "to Aldwick from Brill, changing at Corsey", "Brill; Aldwick"),
        ("ferry", "I came from Brill to Corsey. How much to go back?", "asked from to"),
        ("parcel", "2 kg of French wine", "asked country"),
        ("parcel", "2 kg of French wine to Italy", "IT; 2"),
        ("parcel", "I speak German. What is 2 kg?", "asked country"),
        ("parcel", "2 kg to an Italian address", "IT; 2"),
        ("parcel", "half of 5 kg to Italy", "asked weight_kg"),
        ("parcel", "twice 2 kg to Italy", "asked weight_kg"),
        ("parcel", "half of a kilo to Italy", "IT; 0.5"),
        ("parcel", "2 kg and 6 kg to Italy and Spain respectively", "IT; 2 | ES; 6"),
        ("cold", "it is - 5 C", "asked temp_c"),
        ("parcel", "2 kg to Italy or Spain, I don't know which", "asked country"),
        (
            "parcel",
            "2 kg to Italy, Spain, France, Norway and Germany",
            "IT; 2 | ES; 2 | FR; 2 | NO; 2 | DE; 2",
        ),
    ],
)
def test_reading(ask, table, turns, gist):
    assert ask(table, turns).gist == gist
