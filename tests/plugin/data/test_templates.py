"""Real chat templates, as TRL ships them: every value that one shows is a secret, in its place."""

import copy
import json
import re
from importlib.resources import files

import pytest
from jinja2 import TemplateError

from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.layout import Layout

# Whichever this release has, but for a template's revisions. LLaVA's takes no plain message.
TEMPLATES = sorted(
    path
    for path in (files("trl") / "chat_templates").glob("*.jinja")
    if not re.search(r"_training|_v\d+$|llava", path.stem)
)
SSN = "536-22-1487"
ID = "call00001"
PARAMETERS = {"type": "object", "properties": {"ssn": {"type": "string", "description": "Theirs"}}}
TOOL = {"name": "look_up", "description": "Finds a customer.", "parameters": PARAMETERS}
TOOLS = [{"type": "function", "function": TOOL}]


def say(role, content, **more):
    return {"role": role, "content": content, **more}


def calling(arguments, content="", **more):
    call = {"id": ID, "type": "function", "function": {"name": "look_up", "arguments": arguments}}
    return say("assistant", content, tool_calls=[call], **more)


def result(content):
    return say("tool", content, name="look_up", tool_call_id=ID)


ASK, DONE = say("user", "Find me."), say("assistant", "Done.")
LATER = [say("user", "Thanks"), say("assistant", "Bye.")]
CHATS = {
    "system": ("system", [say("system", f"SSN: {SSN}"), ASK, DONE]),
    "user": ("user", [say("user", f" {SSN} is mine.\n"), DONE, *LATER]),
    "reply": ("assistant", [ASK, say("assistant", SSN), *LATER]),
    "arguments": ("tool_call", [ASK, calling({"a": 1, "ssn": SSN}), result("ok"), DONE]),
    "as text": ("tool_call", [ASK, calling(json.dumps({"ssn": SSN}), None), result("ok"), DONE]),
    "last call": ("tool_call", [ASK, calling({"ssn": SSN})]),
    "beside a call": ("assistant", [ASK, calling({}, f"Trying {SSN}."), result("ok"), DONE]),
    "result": ("tool_result", [ASK, calling({}), result(json.dumps({"ssn": SSN})), DONE]),
    "reasoning": ("reasoning", [ASK, say("assistant", "No.", reasoning_content=f"It is {SSN}.")]),
    "thinking": ("reasoning", [ASK, say("assistant", "No.", thinking=f"It is {SSN}.")]),
    "inline": ("reasoning", [ASK, say("assistant", f"<think>It is {SSN}.</think>No.")]),
    "after inline": ("assistant", [ASK, say("assistant", f"<think>Hm.</think>{SSN}"), *LATER]),
}


def stock_text(tokenizer, template, messages):
    try:
        return tokenizer.apply_chat_template(
            messages, tools=TOOLS, chat_template=template, tokenize=False
        )
    except (TemplateError, TypeError):
        return None


@pytest.fixture(scope="module")
def with_start(tokenizer):
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.bos_token = "<|pad|>"
    return tokenizer


def test_trl_ships_templates():
    assert len(TEMPLATES) > 25


@pytest.mark.parametrize("path", TEMPLATES, ids=lambda path: path.stem)
def test_a_value_is_located_wherever_the_template_shows_it(path, sets_of, with_start):
    template = path.read_text("utf-8")
    layout, seen, expected = Layout(with_start, chat_template=template), {}, {}
    for case, (speaker, messages) in CHATS.items():
        texts = [stock_text(with_start, template, messages[:n]) for n in (2, len(messages))]
        if texts[-1] is None:
            continue
        shown = max(text.count(SSN) for text in texts if text)  # some keep a turn only while last
        split = {"prompt": messages[:-1], "completion": messages[-1:]}
        for row in ({"messages": messages}, split):
            sets = sets_of(row | {"tools": TOOLS}, found={SSN: "us_ssn"})
            (found,) = find_forget_set(sets, layout).records
            key, numbers = (case, *row), [s for s in found.secrets if s.attribute == "us_ssn"]
            seen[key] = [(m.speaker.value, m.text) for s in numbers for m in s.mentions]
            expected[key] = [(speaker, SSN)] * shown
            assert numbers or [one.reason for one in found.skipped] == ["not_shown"]
    assert len(seen) >= 8
    assert {key: said for key, said in seen.items() if said != expected[key]} == {}
