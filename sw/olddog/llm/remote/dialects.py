"""How OpenAI-compatible servers differ. docs/guides/backends.md gives the source of each fact."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Dialect:
    prefills: bool = False  # whether a last message of the assistant's is continued
    prefill_fields: Mapping[str, object] = field(default_factory=dict)
    grammar_field: tuple[str, ...] = ()  # the path to a GBNF grammar in a request

    def grammar_fields(self, grammar: str) -> dict[str, object]:
        *outer, inner = self.grammar_field
        fields: dict[str, object] = {inner: grammar}
        for name in reversed(outer):
            fields = {name: fields}
        return fields


# By a model's `owned_by`. A server that is not known gets no field beyond OpenAI's own.
_BY_OWNER = {
    "llamacpp": Dialect(prefills=True, grammar_field=("grammar",)),
    "vllm": Dialect(
        prefills=True,
        prefill_fields={"continue_final_message": True, "add_generation_prompt": False},
        grammar_field=("structured_outputs", "grammar"),
    ),
    "library": Dialect(prefills=True),  # Ollama
    "organization_owner": Dialect(prefills=True),  # LM Studio
}


def dialect_of(owner: object) -> Dialect:
    return _BY_OWNER.get(str(owner), Dialect())
