"""The body of a request for a chat completion."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from ...llm.interface import Message, ToolCall
from ..question import Question
from .requests import ApiRequest, Count, FunctionType, Mode, Stops, Text


class _Invocation(BaseModel):
    name: str
    arguments: str


class _Call(BaseModel):
    id: str
    function: _Invocation


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: Text = ""
    refusal: str | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None

    def message(self) -> Message:
        calls = self.tool_calls or ()
        return Message(
            "system" if self.role == "developer" else self.role,
            self.content or self.refusal or "",
            tuple(ToolCall(each.id, each.function.name, each.function.arguments) for each in calls),
            self.tool_call_id,
        )


class _Function(BaseModel):
    model_config = ConfigDict(extra="allow")

    name: str
    parameters: dict[str, object] | None = None


class _Tool(BaseModel):
    type: FunctionType
    function: _Function


class _JsonSchema(BaseModel):
    shape: dict[str, object] | None = Field(None, alias="schema")


class _Format(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: _JsonSchema = _JsonSchema(schema=None)


class ChatRequest(ApiRequest):
    unsupported = dict.fromkeys(("functions", "logprobs", "logit_bias", "audio")) | {"n": 1}

    messages: list[_Message]
    max_tokens: Count | None = None
    max_completion_tokens: Count | None = None
    stop: Stops = ()
    tools: list[_Tool] | None = None
    tool_choice: _Tool | Mode | None = None
    parallel_tool_calls: bool | None = None
    response_format: _Format | None = None

    def question(self) -> Question:
        choice, form = self.tool_choice, self.response_format or _Format(type="text")
        return self._question(
            [each.message() for each in self.messages],
            max_tokens=self.max_completion_tokens or self.max_tokens,
            stops=[each for each in self.stop if each],
            tools=[each.model_dump(exclude_none=True) for each in self.tools or ()],
            tool_choice=choice.model_dump(exclude_none=True)
            if isinstance(choice, _Tool)
            else choice,
            parallel_tool_calls=self.parallel_tool_calls,
            wants_json=form.type != "text",
            schema=form.json_schema.shape,
        )
