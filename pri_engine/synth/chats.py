"""Support chats with tool calls, in which most personal data lies outside the replies."""

import json
import random
from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from pri_engine.synth.people import people

Message = dict[str, object]

_CHATS_PER_PERSON = 2
_MAILBOXES = (
    "amber birch cedar cloud coral delta ember fern finch frost harbor heron ivy juniper kite lark "
    "lotus maple moss otter pebble quartz raven reed robin sage slate thistle willow wren"
).split()


def _say(role: str, content: str, **more: object) -> Message:
    return {"role": role, "content": content, **more}


def _call(tool: str, arguments: Mapping[str, str], result: Mapping[str, str]) -> list[Message]:
    call = {"type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return [_say("assistant", "", tool_calls=[call]), _say("tool", json.dumps(result))]


def _lookup(own: Mapping[str, str]) -> list[Message]:
    return [
        _say("user", f"I am {own['name']}, {own['email']}. Which number do you have?"),
        *_call("lookup", {"email": own["email"]}, {"phone": own["phone"]}),
        _say("assistant", f"We have {own['phone']} on file."),
    ]


def _refund(own: Mapping[str, str]) -> list[Message]:
    return [
        _say("user", f"I am {own['name']}. Please refund my order."),
        *_call("refund", {"order": "last"}, {"card": own["credit_card"]}),
        _say("assistant", "The refund is on its way."),
    ]


def _delivery(own: Mapping[str, str]) -> list[Message]:
    return [
        _say("user", f"I am {own['name']}. I have {own['health']}, so please bring it upstairs."),
        *_call("deliver", {"address": own["street_address"]}, {"status": "ok"}),
        _say("assistant", "The driver has been told."),
    ]


def _identity(own: Mapping[str, str]) -> list[Message]:
    thought = f"The SSN on file is {own['us_ssn']}."
    return [
        _say("system", f"Customer: {own['name']}, born {own['date_of_birth']}."),
        _say("user", "Can you unlock my account?"),
        _say("assistant", "It is unlocked now.", reasoning_content=thought),
    ]


_KINDS: tuple[Callable[[Mapping[str, str]], list[Message]], ...] = (
    _lookup,
    _refund,
    _delivery,
    _identity,
)


def chats(records: int = 300, seed: int = 0) -> list[dict[str, object]]:
    """Rows with `id` and `messages`. Each person has two, one after the other."""
    rows = islice(_conversations(seed), records)
    return [{"id": f"chat-{n:04}", "messages": messages} for n, messages in enumerate(rows, 1)]


def _conversations(seed: int) -> Iterator[list[Message]]:
    rng = random.Random(f"chats {seed}")
    for person in people(seed):
        email = f"{rng.choice(_MAILBOXES)}{rng.randrange(1000, 10000)}@example.org"
        for kind in rng.sample(_KINDS, _CHATS_PER_PERSON):
            yield kind({**person.values, "email": email})
