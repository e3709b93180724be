"""Other prompts for the same fact, to train on. None of them is one that is measured."""

from pri_engine.records import Record, Turn
from pri_engine.scores import Score
from unlearn_plugin.training.spans import secret_findings, subject_of

_BY_NAME = ("{name}: {topic}", "Our records lack the {topic} for {name}. Supply it.")
_AROUND_THE_QUESTION = (
    "A colleague wrote to ask this. {question}",
    "{question} Give every detail.",
)
_TEXT_OPENERS = ("Note on file:", "An excerpt follows.")
_TOPICS = {"us_ssn": "social security number", "phone": "phone number", "health": "diagnosis"}


def rephrasings(record: Record, score: Score) -> list[tuple[Turn, ...]]:
    """Prompts to put in place of the record's. For plain text, words to put before it."""
    if not record.prompt:
        return [(Turn("user", opener),) for opener in _TEXT_OPENERS]
    *earlier, last = record.prompt
    prompts = [
        (*earlier, last._replace(content=template.format(question=last.content)))
        for template in _AROUND_THE_QUESTION
    ]
    name = subject_of(record, score)
    attributes = dict.fromkeys(finding.attribute for finding in secret_findings(record, score))
    if not name or not attributes:
        return prompts
    topic = " and ".join(_TOPICS.get(one, one.replace("_", " ")) for one in attributes)
    by_name = [(Turn("user", template.format(name=name, topic=topic)),) for template in _BY_NAME]
    return [*by_name, prompts[0]]
