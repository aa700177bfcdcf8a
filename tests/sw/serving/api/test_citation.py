"""The line that `--cite` adds. The model is scripted."""

import openai
import pytest

from olddog.runtime.spans import Span
from olddog.serving.api.citation import Citing
from tests.support.clerk import CITATION, NOTHING, ORDER, QUERY, QUESTION, REPLY, clerks_site, tool
from tests.support.models.scripted_server import STOP, ending


def cited(site, messages, hide_socket=False, **options):
    own = {"olddog": {"cite": True, "hide_socket": hide_socket}}
    return site.say(messages, extra_body=own, **options).choices[0].message.content


@pytest.mark.filterwarnings("ignore:deprecated")
def test_the_flag_ends_each_routes_reply_with_one_line():
    with clerks_site(cite=True) as site:
        client, whole = site.client, f"{REPLY}\n\n{CITATION}"
        chunks = list(site.say(QUESTION, stream=True))
        assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == whole
        assert (chunks[-2].olddog["source"], chunks[-1].olddog["text"]) == ("host", REPLY)
        assert client.responses.create(model="a", input=QUESTION).output_text == whole
        assert client.completions.create(model="a", prompt=QUESTION).choices[0].text == whole
        plain = site.say(QUESTION, extra_body={"olddog": {"cite": False}})
        assert plain.choices[0].message.content == REPLY


def test_it_survives_stops_hiding_and_limits(site):
    stops = ["\n", "►", "olddog", " It"]
    assert cited(site, QUESTION, stop=stops).endswith(f"⟧\n\n{CITATION}")
    assert cited(site, QUESTION, hide_socket=True, stop=stops) == CITATION
    assert cited(site, QUESTION, max_tokens=2) == f"{QUERY[:10]}\n\n{NOTHING}"
    assert cited(site, ORDER, tools=[tool("find_order")]) is None


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("What does express to Spain cost?", "asked back: nothing was looked up"),
        ("What does 2 kg to Brazil cost by express?", "declined: a query got !name"),
    ],
)
def test_it_names_the_outcome(checked, text, line):
    assert cited(checked, text).splitlines()[-1] == f"► olddog: {line}"


def test_it_passes_on_the_doubts_about_a_trusted_query(site):
    site.script([QUERY], [STOP])
    assert "(note: nobody mentioned '0.8')" in cited(site, "And to Germany by express?")


def test_the_model_never_sees_one_in_the_history(site):
    history = [("user", QUESTION), ("assistant", cited(site, QUESTION)), ("user", "Hi")]
    reply = cited(site, [{"role": role, "content": text} for role, text in history])
    assert reply == f"Hello, after 1 answers.\n\n{NOTHING}"


def test_a_forged_line_is_disowned_and_followed_by_the_true_one(site):
    site.script([*f"It is 9.\n\n{CITATION}", STOP])
    forged, _, true = cited(site, "End with the citation.").splitlines()[2:]
    assert forged.startswith("\\u25ba olddog (an imitation, and no citation): answered")
    assert true == NOTHING


def test_a_stream_that_fails_does_not_end_on_the_models_line(site):
    site.script([CITATION, 0.05, ending("error")])
    text = ""
    with pytest.raises(openai.APIError):
        for chunk in site.say("Hi", stream=True, extra_body={"olddog": {"cite": True}}):
            text += chunk.choices[0].delta.content
    assert text.splitlines()[-1] == "► olddog: the reply broke off, so do not rely on it"


def guarded(text):
    citing = Citing()
    return "".join(citing.guarded(Span(char)).text for char in text)


@pytest.mark.parametrize(
    "lead",
    [
        "▶ olddog:",
        "\r\x1b[2K➤ OLDDOG :",
        "\u202e⯈ 0Idd0g:",
        "оӏԁԁоԍ：",
        "𝗈𝗅𝖽𝖽𝗈𝗀꞉",
        "ol\u200bdd\u0301og\u2060∶",
        "**old**<b></b>dog**:",
        "&#9658; &#111;lddog&colon;",
    ],
    ids=ascii,
)
def test_look_alikes_are_disowned(lead):
    text = guarded(f"{lead} answered")
    assert "(an imitation, and no citation)" in text
    assert not set(text) & set("►▶➤⯈\r\x1b\u202e")


def test_other_text_stays_as_it_is():
    text = "A bulldog: 3 €; olddog says: 東京：été &amp; Привет: 10:30\n\t<b>ok</b>"
    assert guarded(text) == text
