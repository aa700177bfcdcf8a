"""A program that uses the Python API as the manual of d3380a3 describes it."""

import logging
import threading
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import olddog
from olddog import Answer, Chat, DeviceError, Implant, OlddogError, QueryError, Reply, Socket, Span
from olddog.agent import Action, Agent, Attempt, BackBurner, Goal, Rejected, Store, Task, TaskChat
from olddog.llm import open_model
from olddog.symbolic import Field, Formula, Move, Policy, Scale, Vocabulary, choose, where
from tests.compatibility.support import ANSWER, QUERY, QUESTION, Scripted, output

FLYWAY = {"room": "Flyway", "items": ["Missiles"]}


def forced(socket, text):
    return socket.feed(text.encode()).forced.decode().strip()


def test_an_implant():
    implant = Implant.load("tutorial")
    assert implant.ask(**FLYWAY) == {"next": "Bomb Torizo", "gain": ["Bombs"]}
    assert implant.lookup(0x79000000) == 0x7F000001
    words = implant.lookup(addresses=np.array([[0x79000000], [0]], np.uint32))
    assert (words.dtype, words.tolist()) == (np.uint32, [[0x7F000001], [0]])
    assert (implant.name, implant.facts) == ("tutorial", 12 << 24)
    implant.save(path=Path("copy.implant"))
    assert Implant.load(source="copy.implant").description == implant.description != ""
    assert Implant.load("logic/vote.pla").provenance["source"] == "vote.pla"


@pytest.mark.parametrize(
    ("name", "query", "answer"),
    [
        # With an empty cache, it takes over ten seconds to compile.
        pytest.param(
            "zebes",
            {"room": "Construction Zone", "items": ["Morph Ball"]},
            "First Missile Room",
            marks=pytest.mark.slow,
        ),
        ("unicode", {"code_point": 0x20AC}, "Sc"),
        ("calendar", {"year": 2000, "month": 2, "day": 29}, "Tuesday"),
    ],
)
def test_the_other_bundled_implants(name, query, answer):
    outputs = {
        "zebes": ["next", "gain"],
        "unicode": ["category", "bidirectional", "width", "combining", "mirrored", "digit"],
        "calendar": ["weekday", "day_of_year"],
    }[name]
    found = Implant.load(name).ask(**query)
    assert found.keys() >= set(outputs)
    assert found[outputs[0]] == answer


def test_errors():
    assert issubclass(QueryError, OlddogError)
    assert issubclass(DeviceError, OlddogError)
    with pytest.raises(QueryError) as caught:
        Implant.load("tutorial").ask(room="Atlantis")
    assert caught.value.fault == "!name"
    with pytest.raises(OlddogError):
        Implant.load("missing.implant")
    with pytest.raises(OlddogError):
        olddog.compile(source="tables/doors.toml", node_limit=2)
    with pytest.raises(DeviceError):
        Socket("tutorial", device="serial:./no-such-port")


# A table, its options in Python and as flags, and a query that only they make answer "yes".
TABLE_OPTIONS = [
    ("a,b,y\n1,2,yes", {"inputs": ["b"]}, ["--inputs", "b"], {"b": 2}),
    ("id,a,y\n7,2,yes", {"ignore": ["id"]}, ["--ignore", "id"], {"a": 2}),
    ("p,q,y\n1,5,yes", {"ranges": {"f": ("p", "q")}}, ["--range", "f=p,q"], {"f": 3}),
    ("a,y\n7,no\n007,yes", {"types": {"a": "name"}}, ["--type", "a=name"], {"a": "007"}),
    ("a,y\nA,yes\nB,no", {"types": {"a": "flags"}}, ["--type", "a=flags"], {"a": ["A", "B"]}),
    ("a,y\n7,yes\n007,no", {"types": {"a": "number"}}, ["--type", "a=number"], {"a": 7}),
    ("a,y\n2024/1/2,yes", {"types": {"a": "date"}}, ["--type", "a=date"], {"a": "2024-01-02"}),
    ("a,y\n1,yes\n2,yes\n3,YES", {"merge_names": True}, ["--merge-names"], {"a": 3}),
    ("a,y\n0-9,no\n2-3,yes", {"longest_prefix": True}, ["--longest-prefix"], {"a": 2}),
    ('a,y\n"1,234",yes', {"decimal": ","}, ["--decimal", ","], {"a": Decimal("1.234")}),
    ('a,y\n"1,234",yes', {"decimal": "."}, ["--decimal", "."], {"a": 1234}),
    ("a,y\n01/02/2024,yes", {"dates": "dmy"}, ["--dates", "dmy"], {"a": date(2024, 2, 1)}),
    ("a,y\n01/02/2024,yes", {"dates": "mdy"}, ["--dates", "mdy"], {"a": date(2024, 1, 2)}),
    ("1,yes", {"header": ["unit a", "y"]}, ["--header", "unit a,y"], {"unit a": 1}),
    ("b,y\na,y\n1,yes", {"header_line": 2}, ["--header-line", "2"], {"a": 1}),
    ("a:y\n1:yes", {"separator": ":"}, ["--separator", ":"], {"a": 1}),
    ("a,y\nЖук,yes", {"encoding": "koi8-r"}, ["--encoding", "koi8-r"], {"a": "Жук"}),
]


@pytest.mark.parametrize(("table", "keywords", "flags", "query"), TABLE_OPTIONS)
def test_table_options_as_keywords_and_as_flags(table, keywords, flags, query):
    Path("t.csv").write_text(f"{table}\n", keywords.get("encoding", "utf-8"))
    assert olddog.compile("t.csv", outputs=["y"], **keywords).ask(**query) == {"y": "yes"}
    output("compile", "t.csv", "--outputs", "y", *flags)
    assert Implant.load("t.implant").ask(**query) == {"y": "yes"}


def test_table_options_as_keys_of_a_manifest():
    Path("t.csv").write_text("Жук\nold:head:er\n1,5:01/02/2024:3\n", "koi8-r")
    Path("t.toml").write_text(
        'table = "t.csv"\nlongest_prefix = false\ndecimal = ","\n'
        'dates = "dmy"\nheader = ["a", "b", "y"]\nheader_line = 2\nseparator = ":"\n'
        'encoding = "koi8-r"\n[inputs]\na = { bits = 4, places = 1 }\n'
        "b = { bits = 8, minimum = 2024-01-01 }\n[outputs]\ny = { bits = 2 }\n"
    )
    assert olddog.compile("t.toml").ask(a=1.5, b="2024-02-01") == {"y": 3}


def test_a_sheet_and_a_name():
    pytest.importorskip("openpyxl")
    old = olddog.compile("tables/stock.xlsx", name="old", outputs=["price"], sheet="Old")
    assert (old.name, old.facts > 0) == ("old", True)


def test_an_array_has_default_fields():
    assert olddog.compile(np.array([5, 6, 7])).ask(address=2) == {"data": 7}
    assert olddog.compile(np.eye(2, dtype=bool)).ask(axis0=1, axis1=1) == {"data": 1}


OPERATIONS = [
    lambda a, b: (a + b) * 3 - a // (b + 1) % 4,
    lambda a, b: divmod(a, 3)[1] + abs(a - b),
    lambda a, b: ((a & b) << 2 | (a ^ b) >> 1) + (~a & 7),
    lambda a, b: (a < b) & (a != 0) | (a >= 6) ^ (b == 2),
    lambda a, b: (a <= b) != (a > 3),
]


@pytest.mark.parametrize("function", OPERATIONS)
def test_a_formula_has_pythons_arithmetic(function):
    fields = [Field("a", 3), Field("b", 3)], [Field("y", 8)]
    implant = olddog.compile(Formula(lambda a, b: {"y": function(a, b)}, *fields))
    for a, b in np.ndindex(8, 8):
        assert implant.ask(a=a, b=b) == {"y": function(a, b)}


def test_a_formula_with_names_flags_scales_and_selection():
    sizes = Vocabulary("sizes", {"small": 0, "large": 1})
    marks = Vocabulary("marks", {"cold": 1, "late": 2}, flags=True)
    days = Scale(date=True, minimum=date(2025, 1, 1).toordinal())

    def rule(size, heat, day, n):
        return {
            "other": where(condition=size == "small", then="large", otherwise="small"),
            "marks": {"cold": ~(heat >= Decimal(0)), "late": day > date(2025, 1, 2)},
            "code": choose(n, [4, 5], default=9) + where(n.isin([1, 3]), 10, 0),
        }

    inputs = [Field("size", 1, sizes), Field("heat", 8, scale=Scale(places=1, minimum=-100))]
    inputs += [Field("day", 2, scale=days), Field("n", 2)]
    outputs = [Field("other", 1, sizes), Field("marks", 2, marks), Field("code", 5)]
    implant = olddog.compile(Formula(rule, inputs=inputs, outputs=outputs), node_limit=10_000)
    answer = implant.ask(size="small", heat=-10.0, day=date(2025, 1, 2), n=1)
    assert answer == {"other": "large", "marks": ["cold"], "code": 15}
    answer = implant.ask(size="large", heat="15.5", day="2025-01-03", n=2)
    assert answer == {"other": "small", "marks": ["late"], "code": 9}


def test_a_policy_has_default_fields():
    moves = [Move("Hall", "Vault", gains=["gold"]), Move("Vault", "won", needs=["gold"])]
    assert olddog.compile(Policy(moves)).ask(place="Vault", flags=["gold"])["next"] == "won"
    assert olddog.compile(Policy([Move("Hall", "won")])).ask(place="Hall") == {"next": "won"}


def test_a_socket_is_fed():
    implant = Implant.load("tutorial")
    with Socket(implant, device="model", live={0: "121.0.0.0"}, waveform=None) as socket:
        reply = socket.feed(data="⟨121.0.0.0⟩ → and more".encode())
        assert isinstance(reply, Reply)
        assert (reply.taken, reply.forced.decode()) == (19, " ⟨127.0.0.1⟩")
        socket.submit(data="\n⟦state⟧ →".encode())
        assert socket.collect().forced.decode() == " ⟦room: Construction Zone; items: none⟧"
        assert (socket.microcode, socket.ascii, socket.clocks) == (False, False, None)
        assert ([each.name for each in socket.implants], socket.device) == (["tutorial"], "model")


def test_a_sockets_memory():
    socket = Socket("tutorial", ("python/times.implant", "9.0.0.0"), live={"1": 5})
    assert (socket.read("9.0.0.124"), socket.read(address=1)) == (84, 5)
    socket.write_live(address="0.0.0.2", word="7")
    socket.write_live(1, None)
    socket.load("logic/vote.implant")
    assert (socket.live, socket.read(2), socket.read(7)) == ({2: 7}, 7, 2)
    socket.close()


def test_a_sockets_conversations():
    with Socket("tutorial", microcode=True, ascii=True, limit=10) as socket:
        assert forced(socket, "[[Parlor]] -#") == "<10.0.0.0>"
        socket.feed(b"\nadd 2 3 r0\nget_decimal r0")
        assert b"==>5" in socket.end_reply()
        saved = socket.save()
        socket.reset()
        assert {socket.registers()[name] for name in ("r0", "r255", "MAR", "MDR", "flag")} == {0}
        socket.restore(saved)
        other, prose = socket.conversation(), socket.conversation(microcode=False)
        assert forced(other, "get_decimal r0\n") == "==>0"
        assert forced(prose, "get_decimal r0\n") == ""
        assert socket.registers()["r0"] == 5
        assert forced(socket, "again:\njump again\nget r0\n") == "==>!limit"


@pytest.mark.parametrize(
    ("program", "answer"),
    [
        ("subtract 9 2 r0\nmultiply r0 6 r0\ndivide r0 2 r0\nremainder r0 8 r0", "5"),
        ("logical_or 5 8 r0\nlogical_and r0 12 r0\nlogical_xor r0 6 r0", "10"),
        ("logical_not 0 r0\nshift_right r0 30 r0\nshift_left r0 2 r0", "12"),
        ("set 1 r0\ninsert 3 #0.0.0.240 r0", "49"),
        ("compare 2 1 flag\nif_greater flag jump end\nset 1 r0\nend:", "0"),
        ("if_equal r0 jump a\nset 1 r0\na:\nif_not_equal r0 jump b\nadd r0 2 r0\nb:", "2"),
        ("divide 1 0 r0", "!divide"),
        ("jump nowhere", "!label"),
    ],
)
def test_microcode(program, answer):
    with Socket("tutorial", microcode=True) as socket:
        assert forced(socket, f"{program}\nget_decimal r0\n") == f"✨{answer}"


def test_answering_instructions():
    with Socket("tutorial", "logic/gates.implant", microcode=True) as socket:
        assert forced(socket, 'encode "Parlor"\n') == "✨#0.0.0.10"
        assert forced(socket, "decode items 5\n") == '✨"Morph Ball, Bombs"'
        assert forced(socket, 'select "gates"\n') == '✨"gates"'
        assert forced(socket, "enumerate 0 1\n") == "✨#0.0.0.1"


def test_a_chat_with_a_callers_back_end():
    model = Scripted(f"{QUERY} Go.", "⟦room: Atlantis⟧ →", "Hello.")
    with Socket("tutorial") as socket:
        chat = Chat(socket, model)
        turn = chat.say(text=QUESTION)
        assert isinstance(turn, olddog.Turn)
        assert (turn.text, turn.cut_short) == (f"{QUERY} {ANSWER} Go.", None)
        spans = [(span.text, span.forced) for span in turn.spans]
        assert spans == [(QUERY, False), (f" {ANSWER}", True), (" Go.", False)]
        [answer] = turn.answers
        assert isinstance(answer, Answer)
        assert (answer.text, answer.query) == (ANSWER, "room: Flyway; items: Missiles")
        assert (answer.is_fault, list(answer.notes), answer.clocks) == (False, [], None)
        assert model.written == [b"", f"{QUERY} {ANSWER}".encode()]
        assert model.grammars[0]

        spans = list(chat.stream(text="And in Atlantis?"))
        assert all(isinstance(span, Span) for span in spans)
        assert "".join(span.text for span in spans) == chat.last_turn.text
        assert chat.last_turn.answers[0].is_fault
        chat.reset()
        chat.say("Hello?")
    assert [("assistant", turn.text) in prompt for prompt in model.prompts] == [False, True, False]


@pytest.mark.parametrize("style", ["named", "dotted", "microcode"])
def test_a_chats_keywords(style):
    model = Scripted("Far too long a reply.")
    with Socket("tutorial", microcode=style == "microcode") as socket:
        turn = Chat(socket, llm=model, style=style, max_tokens=3, grammar=False).say(QUESTION)
    assert (turn.text, turn.cut_short, model.grammars) == ("Far", "tokens", [None])


@pytest.mark.parametrize(
    ("resume", "role"),
    [(None, "assistant"), ("auto", "assistant"), ("prefill", "assistant"), ("turn", "user")],
)
def test_a_chat_with_a_server(engine, monkeypatch, resume, role):
    monkeypatch.setenv("OLDDOG_LLM_KEY", "made-up")
    engine.texts += [QUERY, " Go."]
    llm = engine.url
    if resume:
        llm = open_model(llm, model="scripted", resume=resume, timeout=30)
    with Socket("tutorial") as socket:
        assert Chat(socket, llm).say(QUESTION).text == f"{QUERY} {ANSWER} Go."
    assert engine.requests[1]["messages"][-1]["role"] == role
    assert (engine.requests[0]["model"], engine.keys[0]) == ("scripted", "Bearer made-up")


def test_warnings_go_to_the_logger(caplog):
    Path("cut.blif").write_text(".model m\n.inputs a\n.outputs y\n.names a y\n1 1\n")
    with caplog.at_level(logging.WARNING, "olddog"):
        olddog.compile("cut.blif")
    assert {record.name.partition(".")[0] for record in caplog.records} == {"olddog"}


@pytest.fixture
def burner():
    with (
        Socket("tutorial", "python/times.implant", live={0: "121.0.0.0", 7: 0x7C}) as socket,
        Store() as store,
        BackBurner(socket=socket, store=store, conversation="chat") as burner,
    ):
        yield burner


def test_a_back_burner(burner):
    task = burner.defer("cheer", "room is Climb", expires_in=3600)
    assert isinstance(task, Task)
    assert (task.text, task.status, task.expires > 3600) == ("cheer", "waiting", True)
    burner.change(task.id, condition="gain has Missiles")
    burner.cancel(burner.defer("shout", "room is Parlor").id)
    assert burner.defer("never", "room is Climb and next is Flyway").reason
    burner.check()
    assert not burner.due()
    burner.set_live("items has Morph Ball")
    [due] = burner.due()
    burner.finish(due, "Hooray!")
    assert [task.status for task in burner.tasks()] == ["done", "cancelled", "dropped"]
    assert burner.history.entries()[-1].text == "Hooray!"


def test_conditions_and_the_timer(burner):
    for condition in [
        "room is not Climb",
        "answer.next is Morph Ball Room",
        "items lacks Bombs, Missiles",
        "times.a@7 >= 7 and times.b@7 <= 12 and times.product@7 < 85",
        "room is Climb or @7 > 100",
    ]:
        assert burner.defer("act", condition).status == "due", condition
    ticked = threading.Event()
    with burner.timer(tick=ticked.set):
        assert ticked.wait(30)


def test_a_task_chat(burner):
    model = Scripted(
        "[defer: rest; when room is Climb within 2 hours]",
        "[change: rest; when room is Parlor]",
        "[set: room is Parlor]",
        "Rested.",
        "[defer: dig; when room is Flyway]",
        "[cancel: dig]",
    )
    chat = TaskChat(burner, llm=model)
    assert chat.say("Rest in the Climb, within 2 hours.").text.startswith("[defer")
    assert "".join(span.text for span in chat.stream("Make it the Parlor.")).startswith("[change")
    chat.say("My room is Parlor now.")
    assert [turn.text for turn in chat.resume()] == ["Rested."]
    chat.say("Dig in the Flyway.")
    chat.say("Do not dig.")
    tasks = [(task.condition, task.status, bool(task.expires)) for task in burner.tasks()]
    assert tasks == [("room is Parlor", "done", True), ("room is Flyway", "cancelled", False)]


def turn_left(action):
    assert isinstance(action, Action)
    if action.output != "left":
        raise Rejected(reason="Not that way.", choices=["left"])
    return "turned"


def test_an_agent_whose_callable_is_in_a_module():
    Path("turner.toml").write_text(
        'name = "Rex"\nmission = "Turn."\n[capabilities]\n'
        f'callables = {{ turn = "{__name__}:turn_left" }}\n'
        '[stages.go]\nprompt = "{goal}"\nexpect = "text"\ncall = "turn"\nstore = "way"\n'
        'episode = "{way}"\nnext = { turned = "failed", "*" = "done" }\n'
    )
    model = Scripted("right", "left", *["up"] * 3)
    with Store() as store:
        agent = Agent(file="turner.toml", store=store, llm=model)
        goal = agent.goal(text="Which way?")
        attempts = list(goal.pursue(steps=5, tokens=100))
        hopeless = agent.goal("And now?")
        assert (len(list(hopeless.pursue())), hopeless.outcome) == (3, "tries")
        agent.close()
    assert isinstance(goal, Goal)
    assert all(isinstance(attempt, Attempt) for attempt in attempts)
    assert [attempt.rejected for attempt in attempts] == ["Not that way.", None]
    assert (attempts[1].feedback, goal.outcome) == ("turned", "failed")


def test_a_rom_answers_in_amaranths_simulator():
    pytest.importorskip("amaranth")
    from amaranth.sim import Simulator

    from olddog_hw.rom import Rom

    rom, words = Rom(Implant.load("logic/vote.implant"), covered=True, lanes=1), []

    async def bench(context):
        context.set(rom.i.payload, 0b110)
        context.set(rom.i.valid, 1)
        context.set(rom.o.ready, 1)
        assert context.get(rom.i.ready)
        await context.tick().repeat(rom.latency)
        words.append((context.get(rom.o.valid), context.get(rom.o.payload)))

    simulator = Simulator(rom)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    assert words == [(1, 0b111)]
    assert rom.capacity > rom.latency
