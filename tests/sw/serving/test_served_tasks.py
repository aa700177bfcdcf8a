"""Deferred tasks on the server and on its page. Every reply is a scripted model's."""

import shutil
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from olddog import Socket
from olddog.agent import Store
from olddog.serving.service import ChatOptions
from olddog.serving.tasks import TaskService
from tests.support.agents import CLEAR, RAIN, dog, scripted_helper
from tests.support.serving import serve_command, serving, site_of

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
WALK = "[defer: walk the <b>dog</b>; when weather is clear]"
STORED = {"olddog": {"tasks": True}}
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def site_with_tasks(model):
    with Socket(dog(), live={0: RAIN}) as socket, Store() as store:
        service = TaskService(socket, model, ChatOptions(), store)
        with service.running(), site_of(service) as site:
            yield site


def test_a_live_word_put_over_http_resumes_a_task():
    with site_with_tasks(model := scripted_helper()) as site:
        site.say(WALK)
        assert site.http("GET", "/olddog/tasks")[1] == {"tasks": [], "history": []}
        site.say(WALK, extra_body=STORED)
        site.http("PUT", "/olddog/live/0", {"word": CLEAR})
        deadline = time.monotonic() + 60
        while (report := site.http("GET", "/olddog/tasks")[1])["tasks"][0]["status"] != "done":
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert [entry["kind"] for entry in report["history"]] == ["turn", "notice", "result"]
        assert site.http("GET", "/olddog/tasks?after=3")[1]["history"] == []
        site.say("Again?", extra_body=STORED)
        assert model.calls[-1][-2].content == "Done: walk the <b>dog</b>"
        assert site.http("POST", "/olddog/tasks", {"command": "/cancel 1"})[0] == 400
        assert site.http("GET", "/olddog/tasks?after=x")[0] == 400


def test_a_server_with_no_store_says_so():
    with Socket(dog()) as socket, serving(socket, scripted_helper()) as site:
        asked = {"messages": [{"role": "user", "content": "Hi"}], **STORED}
        answers = (
            site.http("GET", "/olddog/tasks"),
            site.http("POST", "/v1/chat/completions", asked),
        )
        for status, body in answers:
            assert (status, "--tasks" in body["error"]["message"]) == (404, True)


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
def test_the_page_defers_lists_cancels_and_shows_a_result_once():
    expect.set_options(timeout=60_000)
    with site_with_tasks(scripted_helper()) as site, sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu"]
        ).new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(site.url)
        expect(page.locator("#tasks")).to_contain_text("No task is waiting")
        for count, line in enumerate([WALK, "/defer ski when weather is snow"], 1):
            page.get_by_label("Message").fill(line)
            page.get_by_role("button", name="Send").click()
            expect(page.locator(".task")).to_have_count(count)
        page.locator(".task", has_text="ski").get_by_text("cancel").click()
        expect(page.locator(".notice").last).to_contain_text("cancelled task 2")
        for weather in "warm", "clear":
            page.get_by_label("Set a live word").fill(f"weather is {weather}")
            page.keyboard.press("Enter")
            expect(page.locator("#tasks .error")).to_be_visible(visible=weather == "warm")
        for _ in range(2):
            expect(page.locator(".result .text")).to_have_text(["Done: walk the <b>dog</b>"])
            expect(page.locator(".said")).to_have_text([WALK])
            page.reload()
        assert errors == []


@pytest.mark.slow
def test_the_command_keeps_a_task_through_a_kill(tmp_path):
    options = "-i", "tutorial", "--llm", SMALL_MODEL, "--threads", 1, "--tasks", tmp_path / "t"
    with serve_command(*options) as site:
        site.http("POST", "/olddog/tasks", {"command": "/defer rest when room is Climb"})
    with serve_command(*options) as site:
        (task,) = site.http("GET", "/olddog/tasks")[1]["tasks"]
        assert (task["text"], task["status"]) == ("rest", "waiting")
