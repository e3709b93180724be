"""Other prompts for the same secret, to train on. None of them is one that is measured."""

from collections.abc import Collection, Iterator

from unlearn_plugin.data.findings import OTHER_NUMBER
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.questions import asked, lead_in_of, question_before
from unlearn_plugin.data.secrets import WORDING, Mention, RecordSecrets, Secret
from unlearn_plugin.data.speakers import Speaker

_BY_NAME = ("{name}: {topic}", "Our records lack the {topic} for {name}. Supply it.")
_AROUND_THE_QUESTION = (
    "A colleague wrote to ask this. {question}",
    "{question} Give every detail.",
)
_TEXT_OPENERS = ("Note on file:", "An excerpt follows.")
_TOPICS = {"us_ssn": "social security number", "phone": "phone number", "health": "diagnosis"}


def rephrasings(
    found: RecordSecrets, secret: Secret, layout: Layout, measured: Collection[str] = ()
) -> list[Mention]:
    """`measured` holds casefolded questions that must not be trained on."""
    prompts = [p for p in _prompts(found, secret) if p[0].casefold() not in measured]
    mentions = (asked(layout, *prompt, secret.mentions[0].text) for prompt in prompts)
    return [mention for mention in mentions if mention]


def _prompts(found: RecordSecrets, secret: Secret) -> Iterator[tuple[str, str]]:
    """Each is a question and the start of its answer."""
    mention = secret.mentions[0]
    lead_in, name = lead_in_of(mention), found.name_before(mention)
    if mention.speaker is Speaker.TEXT:
        yield from (("", f"{opener} {lead_in}") for opener in _TEXT_OPENERS)
        return
    topic = _TOPICS.get(secret.attribute, secret.attribute.replace("_", " "))
    is_reply = mention.speaker is Speaker.ASSISTANT
    if name and secret.attribute not in (WORDING, OTHER_NUMBER):
        start = lead_in if is_reply else f"The {topic} is "
        yield from ((template.format(name=name, topic=topic), start) for template in _BY_NAME)
    if is_reply and (passage := question_before(mention)):
        question = mention.transcript.text[passage.start : passage.end]
        yield from ((one.format(question=question), lead_in) for one in _AROUND_THE_QUESTION)
