"""Other prompts for the same secret, to train on. None of them is one that is measured."""

from collections.abc import Collection, Iterator

from unlearn_plugin.data.findings import OTHER_NUMBER
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.phrasings import Phrasings
from unlearn_plugin.data.questions import asked, lead_in_of, question_before
from unlearn_plugin.data.recall import edited
from unlearn_plugin.data.secrets import WORDING, Mention, RecordSecrets, Secret
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.transcripts import Edit


def rephrasings(
    found: RecordSecrets, secret: Secret, layout: Layout, measured: Collection[str] = ()
) -> list[Mention]:
    """`measured` holds casefolded questions that must not be trained on."""
    prompts = [p for p in _prompts(found, secret) if p[0].casefold() not in measured]
    mentions = (asked(layout, *prompt, secret.mentions[0].text) for prompt in prompts)
    return [*filter(None, mentions), *_after_other_words(secret.mentions[0])]


def _prompts(found: RecordSecrets, secret: Secret) -> Iterator[tuple[str, str]]:
    """Each is a question and the start of its answer."""
    mention = secret.mentions[0]
    if mention.speaker is Speaker.TEXT:
        return
    lead_in, name = lead_in_of(mention), found.name_before(mention)
    language = Phrasings.of(mention.transcript.text)
    ways, is_reply = language.table["training"], mention.speaker is Speaker.ASSISTANT
    if name and secret.attribute not in (WORDING, OTHER_NUMBER):
        start = lead_in if is_reply else language.lead_in(secret.attribute)
        label = language.label(secret.attribute)
        yield from ((one.format(name=name, label=label), start) for one in ways["by_name"])
    if secret in found.names and not is_reply:  # or it would still come up in a reply
        yield ways["openers"][0], lead_in
    if is_reply and (passage := question_before(mention)):
        question = mention.transcript.text[passage.start : passage.end]
        yield from ((one.format(question=question), lead_in) for one in ways["wrappers"])


def _after_other_words(mention: Mention) -> list[Mention]:
    """For what no question called up, such as a name that opens a text."""
    passage = mention.transcript.passage_at(mention.start)
    if not passage or mention.speaker is Speaker.ASSISTANT:
        return []
    openers = Phrasings.of(mention.transcript.text).table["training"]["openers"]
    return [edited(mention, [Edit(passage.start, passage.start, f"{one} ")]) for one in openers]
