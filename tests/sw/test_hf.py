"""The logits processor. Skipped without the transformers extra."""

import pytest

from olddog import OlddogError, Socket
from tests.support.models import steering
from tests.support.sockets import tutorial

transformers = steering.needs_transformers()

from olddog.hf import SocketProcessor, messages_for  # noqa: E402


@pytest.fixture(params=["byte-level", "sentencepiece"])
def tokenizer(request, tmp_path):
    return steering.tokenizer_of(request.param, tmp_path)


@pytest.fixture
def processor(tokenizer):
    with Socket(tutorial(), microcode=True) as socket:
        yield SocketProcessor(socket, tokenizer)


@pytest.mark.parametrize(
    ("on_system", "first_role"),
    [
        ("{{ raise_exception('System role not supported') }}", "user"),
        ("", "user"),
        ("{{ m.content }}", "system"),
    ],
)
def test_the_prompt_fits_a_template_with_no_system_role(tmp_path, on_system, first_role):
    tokenizer = steering.tokenizer_of("byte-level", tmp_path)
    tokenizer.chat_template = (
        "{% for m in messages %}{% if m.role == 'system' %}" + on_system + "{% else %}"
        "{% if m.role == (loop.previtem or {}).role %}{{ raise_exception('Alternate') }}{% endif %}"
        "{{ m.content }}{% endif %}{% endfor %}"
    )
    with Socket(tutorial()) as socket:
        system = messages_for(socket, "Where to?")[0]["content"]
        messages = messages_for(socket, "Where to?", tokenizer=tokenizer)
    assert messages[0]["role"] == first_role
    assert system in tokenizer.apply_chat_template(messages, tokenize=False)


@pytest.mark.parametrize("sampling", [{}, {"do_sample": True, "top_k": 5, "temperature": 1.5}])
def test_each_row_has_its_own_registers(tokenizer, processor, sampling):
    scripts = [[f"{'.' * n}\nadd r0 {n} r0\nget r0\n", "get_decimal r0\n"] for n in (1, 20, 7)]
    for _ in range(2):
        sequences = steering.generate(tokenizer, processor, scripts, **sampling)
        turns = processor.turns(sequences)
        assert [turn.answers[1].text for turn in turns] == ["✨1", "✨20", "✨7"]
        texts = tokenizer.batch_decode(sequences, skip_special_tokens=True)
        assert [turn.text for turn in turns] == texts


def test_a_program_at_the_end_of_a_reply_is_answered(tokenizer, processor):
    [turn] = processor.turns(steering.generate(tokenizer, processor, [["get r0"]]))
    assert turn.text == "get r0\n✨#0.0.0.0\n"


def test_an_answer_that_is_cut_short_is_reported_whole(tokenizer, processor):
    sequences = steering.generate(tokenizer, processor, [["⟦Parlor⟧ ∈"]], max_new_tokens=21)
    [turn] = processor.turns(sequences)
    assert (turn.text, turn.cut_short) == ("⟦Parlor⟧ ∈ ⟨10.0.0.0⟩", "tokens")
    assert tokenizer.decode(sequences[0], skip_special_tokens=True).endswith("⟨1")


def test_beam_search_is_refused(tokenizer, processor):
    import torch

    with pytest.raises(OlddogError, match="beam search"):
        steering.random_model().generate(
            torch.tensor([[1]]), logits_processor=[processor], num_beams=4, max_new_tokens=20
        )


@pytest.mark.slow
def test_a_real_model_asks_the_socket():
    import torch

    torch.set_num_threads(1)
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    with Socket(tutorial()) as socket:
        messages = messages_for(socket, "What is next for room Flyway with Missiles?")
        prompt = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        processor = SocketProcessor(socket, tokenizer)
        sequences = model.generate(**prompt, logits_processor=[processor], max_new_tokens=50)
        [turn] = processor.turns(sequences)
    assert turn.answers[0].text == "⟦next: Bomb Torizo; gain: Bombs⟧"
    written = sequences[0, prompt["input_ids"].shape[1] :]
    assert tokenizer.decode(written, skip_special_tokens=True) == turn.text
