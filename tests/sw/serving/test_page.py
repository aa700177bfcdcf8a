"""The web page, in Chromium. The model is scripted."""

import re
import shutil
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from olddog import Implant, Socket
from olddog_implants.schema.fields import Field, Vocabulary
from tests.support.models.scripted_ranker import ScriptedRanker
from tests.support.questions import BY_OUTCOME, PRICE, SENTENCE
from tests.support.serving import Parrot, serving
from tests.support.sockets import echo, odd, tutorial
from tests.support.wide_implants import BIG, ledger, routes

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "<img src=x onerror=alert(1)>"

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")]


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """The page may ask nothing of another host, and may raise no error."""
    troubles = []
    with ExitStack() as stack:

        def open_page(*implants, model=None, device="model", **options):
            socket = stack.enter_context(Socket(*implants, device=device))
            url = stack.enter_context(serving(socket, model, **options)).url
            page = stack.enter_context(browser.new_context()).new_page()
            page.on("pageerror", lambda error: troubles.append(error))
            page.on("request", lambda r: r.url.startswith(url) or troubles.append(r.url))
            page.on("console", lambda m: "Security Policy" in m.text and troubles.append(m.text))
            page.goto(url)
            return page

        yield open_page
    assert troubles == []


def say(page, text):
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")
    return page.locator(".reply").last


def test_the_chat_marks_forced_text_and_no_imitation(visit):
    page = visit(tutorial(), model=(parrot := Parrot()))
    reply = say(page, "⟦next: Parlor⟧ or ⟦room: Climb⟧ →| So.")
    expect(reply.locator(".remark").first).to_contain_text("understood room: Climb; items: none")
    expect(reply.locator("mark")).to_have_text(["⟦next: Pit Room; gain: none⟧"])
    reply.get_by_text("show the path").click()
    expect(page.locator(".path .end")).to_have_text("next: Pit Room; gain: none")

    page.get_by_label("Hide the socket's text").check()
    expect(say(page, "⟦room: France⟧ →| No.").locator(".doubt")).to_contain_text("'France' is not")
    expect(page.locator(".text").last).to_have_text("No.")
    expect(say(page, "Hello")).to_contain_text("nothing was forced")
    assert parrot.messages[-2].content == "⟦room: France⟧ → ⟦!name⟧ No."


def test_the_chat_shows_each_outcome(visit):
    page = visit(tutorial(), "shipping", model=ScriptedRanker('<span class="host">Hi.</span>'))

    def ask(outcome, remark):
        page.get_by_role("button", name="New chat").click()
        reply = say(page, BY_OUTCOME[outcome])
        expect(reply.locator(".outcome")).to_contain_text(remark)
        return reply

    reply = ask("answered", "answered from the table")
    expect(reply.locator(".text .host")).to_contain_text([SENTENCE])
    expect(reply.locator(".lookup mark")).to_have_text([f"⟦price: {PRICE}⟧"])
    reply.get_by_text("show the path").click()
    expect(page.locator(".path .end")).to_have_text(f"price: {PRICE}")
    expect(ask("asked", "asked back for weight")).not_to_contain_text("forced")
    expect(ask("listed", "listed").locator(".lookup")).to_have_count(3)
    expect(ask("declined", "declined").locator("mark.fault")).to_have_count(1)
    expect(ask("none", "not from the table").locator(".host")).to_have_count(0)


def test_a_stopped_reply_stays_out_of_the_conversation(visit):
    parrot, go_on = Parrot(), threading.Event()
    parrot.pause = lambda: go_on.wait(60)
    page = visit(tutorial(), model=parrot)
    expect(say(page, "Well~ then")).to_have_text("Well")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".remark")).to_have_text("stopped")
    go_on.set()
    expect(say(page, "Again")).to_contain_text("nothing was forced")
    assert not any("Well" in message.content for message in parrot.messages)


def test_the_workbench_needs_no_model(visit):
    page = visit(tutorial(), odd(), device="verilator")
    expect(page.get_by_label("Message")).to_be_disabled()
    page.get_by_label("room", exact=True).fill("Flyway")
    page.get_by_label("Missiles").check()
    page.get_by_role("button", name="Look up").click()
    expect(page.locator("#result mark")).to_have_text("⟦next: Bomb Torizo; gain: Bombs⟧")
    expect(page.locator(".clocks")).to_have_text(re.compile(r"[1-9][\d,]+ clocks"))
    expect(page.locator(".path .one", has_text="items: Missiles")).to_have_count(1)

    page.get_by_role("button", name="Microcode").click()
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#result th")).to_have_text(["r0", "MAR", "MDR"])
    page.locator("#code").fill("set 4000000000 r7\ndivide 1 0 r0\nget r0")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#result mark.fault")).to_have_text("✨!divide")
    expect(page.locator("#result tr > *")).to_have_text(["r7", "238.107.40.0", "4000000000"])

    page.get_by_role("button", name="Query").click()
    page.get_by_label("Implant").select_option(index=1)
    for field, value in {
        "place": 'a "b"; c',
        "price": "-1.5",
        "day": "2024-02-29",
        "n": "3",
    }.items():
        page.get_by_label(field, exact=True).fill(value)
    page.get_by_label("x, y").check()
    page.keyboard.press("Enter")
    answer = r"⟦place: a \"b\"\; c; mark\; s: x\, y; price: -1.50; day: 2024-02-29; n: 3⟧"
    expect(page.locator("#result mark").last).to_have_text(answer)


def test_text_from_models_users_and_implants_stays_text(visit):
    names = Vocabulary("names", {MARKUP: 1, "b": 2})
    plain = echo(
        MARKUP,
        Field(MARKUP, 2, names),
        Field("f", 1, Vocabulary("f", {f"{MARKUP}!": 1}, flags=True)),
    )
    page = visit(Implant(MARKUP, MARKUP, plain.schema, plain.diagram, {}), model=Parrot())
    reply = say(page, f"<mark>\u202e⟦{MARKUP}: {MARKUP}; f: {MARKUP}!⟧ →")
    reply.get_by_text("show the path").click()
    for place in ("#status", "#description", "#fields", ".said", ".text mark", "pre", ".path"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(reply).to_contain_text("<mark>\\u202e")
    assert (page.locator("img").count(), reply.locator("mark").count()) == (0, 1)


def test_the_page_asks_for_the_key(visit):
    page = visit(tutorial(), key="open-sesame")
    for key, shown in (("wrong", "#trouble"), ("open-sesame", "#workbench")):
        page.locator("#key").fill(key)
        page.keyboard.press("Enter")
        expect(page.locator(shown)).to_be_visible()
    expect(page.locator("#unlock")).to_be_hidden()


def test_the_page_says_what_has_failed_and_adds_no_citation(visit):
    parrot = Parrot()
    parrot.failure = lambda: "the engine has stopped"
    page = visit(tutorial(), model=parrot, cite=True)
    expect(page.locator("#trouble")).to_have_text("the engine has stopped")
    expect(say(page, "Hello").locator(".text:not(.writing)")).to_have_text("Hello")


def test_a_wide_implant_keeps_its_digits(visit):
    page = visit(routes(), ledger(), model=ScriptedRanker())
    expect(page.locator("#status")).to_contain_text(f"{routes().facts:,} facts")
    expect(page.get_by_role("button", name="Microcode")).to_be_disabled()
    page.get_by_label("Implant").select_option(index=1)
    page.get_by_label("serial").fill(str(BIG))
    page.get_by_label("balance").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator("#result mark")).to_have_text(f"⟦serial: {BIG}; balance: 0.00⟧")
    expect(page.locator("#result")).to_contain_text(f"address {BIG << 120 | 10**30}")
    say(page, "What is the action for 2001:db8::12:30?").get_by_text("show the path").click()
    expect(page.locator(".path .end")).to_have_text("action: log")
