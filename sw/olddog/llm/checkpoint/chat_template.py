"""Lays out a conversation as the model was trained to read it."""

import datetime
import json
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from olddog_implants.errors import OlddogError
from olddog_implants.support.encodings import read_text

from ..messages import SAMPLE, Message, as_dicts, takes_system, with_system_as_user
from ..thoughts import NO_THINKING, closed
from .files import Checkpoint, first_line
from .tokenizer import named_tokens

# These tags mark the assistant's text for training, and write nothing.
_TRAINING_TAG = re.compile(r"(\{%-?\s*)(end)?generation(\s*-?%\})")


class ChatTemplate:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._name = checkpoint.name
        # A template is a program from a stranger.
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        sandbox.filters["tojson"] = _to_json
        variables = {
            **named_tokens(checkpoint),
            "raise_exception": _raise_exception,
            "strftime_now": datetime.datetime.now().strftime,
            "add_generation_prompt": True,
            "tools": None,
            **NO_THINKING,
        }
        try:
            self._template = sandbox.from_string(_source(checkpoint), variables)
        except TemplateError as error:
            raise self._failure(error) from None
        self._takes_system = takes_system(self._render)
        self.render(SAMPLE)

    def render(self, messages: Sequence[Message]) -> str:
        """The prompt, up to where the assistant's reply begins."""
        return closed(
            self._render(messages if self._takes_system else with_system_as_user(messages))
        )

    def _render(self, messages: Sequence[Message]) -> str:
        try:
            return self._template.render(messages=as_dicts(messages))
        except Exception as error:  # the template's own code can raise anything
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> OlddogError:
        return OlddogError(f"{self._name}: its chat template fails: {first_line(error)}")


def _source(checkpoint: Checkpoint) -> str:
    path = checkpoint.find("chat_template.jinja")
    settings = checkpoint.settings("tokenizer_config.json", optional=True)
    source = read_text(path) if path else settings.get("chat_template")
    with checkpoint.reading("tokenizer_config.json"):
        if isinstance(source, list):
            source = {entry["name"]: entry["template"] for entry in source}["default"]
        if not source:
            raise OlddogError(
                f"{checkpoint.name} is not supported: it has no chat template; use its instruct "
                "variant, or put a chat_template.jinja in its folder"
            )
        return _TRAINING_TAG.sub(
            lambda tag: f"{tag[1]}{'endif' if tag[2] else 'if true'}{tag[3]}", source
        )


def _raise_exception(message: str) -> NoReturn:
    raise TemplateError(message)


def _to_json(value: object, **options: Any) -> str:
    # Jinja's own filter escapes for HTML.
    return json.dumps(value, **{"ensure_ascii": False, **options})
