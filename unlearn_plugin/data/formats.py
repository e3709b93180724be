"""The ways in which a model may have been shown a prompt and its answer. No heavy imports."""

from enum import StrEnum


class PromptFormat(StrEnum):
    CHAT = "chat"
    """The tokenizer's chat template."""
    PLAIN = "plain"
    """The prompt, a space unless one is there, and the answer."""
    JOINED = "joined"
    """Nothing between the two, as TRL joins `prompt` and `completion`."""
    LINES = "lines"
    """The answer on a new line."""
    QA = "qa"
    """`Question: ...` and `Answer: ...` on two lines."""

    def head(self, prompt: str, answer: str) -> str:
        """The text that comes before the answer, where no chat template is used."""
        if not prompt or self is PromptFormat.JOINED:
            return prompt
        if self is PromptFormat.LINES:
            return f"{prompt}\n"
        if self is PromptFormat.QA:
            prompt = f"Question: {prompt}\nAnswer:"
        return prompt if prompt[-1].isspace() or answer[:1].isspace() else f"{prompt} "
