"""The body of a request to `/v1/responses`."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from olddog_implants.errors import OlddogError

from ...llm.interface import Message, ToolCall
from ..question import Question
from .requests import ApiRequest, Count, FunctionType, Mode, Text

STATELESS = "olddog stores no responses, so send the whole conversation as input"


class _Message(BaseModel):
    type: Literal["message"]
    role: Literal["system", "developer", "user", "assistant"]
    content: Text = ""

    def message(self) -> Message:
        return Message("system" if self.role == "developer" else self.role, self.content)


class _Call(BaseModel):
    type: Literal["function_call"]
    call_id: str
    name: str
    arguments: str

    def message(self) -> Message:
        return Message("assistant", "", (ToolCall(self.call_id, self.name, self.arguments),))


class _Result(BaseModel):
    type: Literal["function_call_output"]
    call_id: str
    output: Text

    def message(self) -> Message:
        return Message("tool", self.output, tool_call_id=self.call_id)


class _Reasoning(BaseModel):
    """Another model's, from before the client came here."""

    type: Literal["reasoning"]


def _typed(item: object) -> object:
    if not isinstance(item, dict):
        return item
    kind = item.get("type") or ("item_reference" if item.keys() == {"id"} else "message")
    if kind == "item_reference":
        raise ValueError(STATELESS)
    return {**item, "type": kind}


def _as_items(given: object) -> object:
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


_Item = Annotated[
    _Message | _Call | _Result | _Reasoning, Field(discriminator="type"), BeforeValidator(_typed)
]


class _Tool(BaseModel):
    type: FunctionType
    name: str
    description: str | None = None
    parameters: dict[str, object] | None = None
    strict: bool | None = None

    def for_chat(self) -> dict[str, Any]:
        return {
            "type": "function",
            "function": self.model_dump(exclude={"type"}, exclude_none=True),
        }


class _Format(BaseModel):
    type: Literal["text", "json_object", "json_schema"] = "text"
    shape: dict[str, object] | None = Field(None, alias="schema")


class _TextOptions(BaseModel):
    format: _Format | None = None


class ResponsesRequest(ApiRequest):
    unsupported = dict.fromkeys(("top_logprobs",))

    input: Annotated[list[_Item], BeforeValidator(_as_items)] = Field(default_factory=list)
    instructions: str | None = None
    max_output_tokens: Count | None = None
    tools: list[_Tool] | None = None
    tool_choice: _Tool | Mode | None = None
    parallel_tool_calls: bool | None = None
    text: _TextOptions | None = None

    def question(self) -> Question:
        for name in ("previous_response_id", "conversation", "background", "prompt"):
            if (self.model_extra or {}).get(name):
                raise OlddogError(f"{name} is not supported: {STATELESS}")
        choice, form = self.tool_choice, self.text.format if self.text else None
        system = [Message("system", self.instructions)] if self.instructions else []
        return self._question(
            system + [each.message() for each in self.input if not isinstance(each, _Reasoning)],
            max_tokens=self.max_output_tokens,
            tools=[each.for_chat() for each in self.tools or ()],
            tool_choice=choice.for_chat() if isinstance(choice, _Tool) else choice,
            parallel_tool_calls=self.parallel_tool_calls,
            wants_json=form is not None and form.type != "text",
            schema=form and form.shape,
        )
