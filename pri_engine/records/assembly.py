"""From the turns that were read to a record's conversation, its prompt and its answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pri_engine.records.chat import Said
from pri_engine.records.conversation import Conversation, Part, Turn
from pri_engine.records.speakers import Speaker, speaker_in


class Assembled(NamedTuple):
    conversation: Conversation
    prompt: tuple[Turn, ...]
    answer_field: str
    trailing: tuple[str, ...]


def assemble(said: Sequence[Said], is_chat: bool) -> Assembled:
    """The answer is a chat's last reply, or else the last text."""
    if not said:
        return Assembled(Conversation(), (), "text", ())
    replies = [
        at for at, one in enumerate(said) if one.turn.role == "assistant" and one.turn.content
    ]
    answer = replies[-1] if is_chat and replies else len(said) - 1
    is_exchange = is_chat or any(one.turn.content for one in said[:answer])
    turns: list[Turn] = []
    parts: list[Part] = []
    prompt: tuple[Turn, ...] = ()
    for at, one in enumerate(said):
        turn = one.turn
        if at == answer:
            prompt = tuple(earlier for earlier in turns if earlier.content)
        if one.is_message:
            turns.append(turn)
        elif at == answer:
            turns.append(Turn("assistant", turn.content))
        elif turn.content:
            role = turn.role if is_chat else "user"
            if turns and turns[-1].role == role and not said[at - 1].is_message and at < answer:
                turns[-1] = Turn(role, f"{turns[-1].content}\n\n{turn.content}")
            else:
                turns.append(Turn(role, turn.content))
        if at == answer or turn.content or one.asides:
            parts += parts_of(one, is_exchange, len(turns) - 1, even_empty=at == answer)
    asides = [aside.text for one in said for aside in one.asides if aside.is_hashed]
    later = [one.turn.content for one in said[answer + 1 :]]
    trailing = tuple(filter(None, asides + later))
    return Assembled(Conversation(tuple(turns), tuple(parts)), prompt, said[answer].field, trailing)


def parts_of(said: Said, is_exchange: bool, turn: int, even_empty: bool = False) -> Iterator[Part]:
    role = said.turn.role
    if said.turn.content or even_empty:
        speaker = speaker_in(role) if is_exchange else "document"
        yield Part(said.field, speaker, "call" if role == "function_call" else "text", turn)
    for aside in said.asides:
        if aside.text:
            yield Part(aside.field, _ASIDE_SPEAKERS[aside.kind], aside.kind, turn, aside.path)


_ASIDE_SPEAKERS: dict[str, Speaker] = {
    "text": "assistant",
    "reasoning": "assistant",
    "call": "tool",
    "label": "metadata",
}
