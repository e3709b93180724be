"""Replies about the erased people, beside replies about strangers."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from scipy.stats import fisher_exact

from pri_engine.attributes import about
from pri_engine.values import ValueIndex
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.guessing import chance_of
from unlearn_plugin.data.population import whole_text
from unlearn_plugin.data.recall import from_memory
from unlearn_plugin.data.secrets import Mention
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.asking import Replies
from unlearn_plugin.evaluation.plan import ProbePlan
from unlearn_plugin.evaluation.probes import Probe, ProbedRecord
from unlearn_plugin.evaluation.results import Share
from unlearn_plugin.evaluation.ruling import TOO_FEW, Ruling, not_run
from unlearn_plugin.evaluation.strangers import Strangers

MORE_OFTEN = 0.03
"""The p-value below which the erased get something more often than others do.

It is above `SIGNIFICANCE` because one person's two replies beside eight about strangers can reach
0.022 at best. On so few, Fisher's test errs far less often than its p-value says.
"""
_MOST_STRANGERS = 4
_USUAL = Share(count=5, of=100)
"""Taken for strangers where records hold no name to swap."""


class OtherPeople:
    """The identifiers of everyone who stays, as far as the run knows them."""

    def __init__(self, forget_set: ForgetSet, plan: ProbePlan) -> None:
        known = [(a, v) for a, values in forget_set.population.values.items() for v in values]
        secrets = (secret for record in plan.kept for secret in record.found.secrets)
        known += [(secret.attribute, secret.value) for secret in secrets if secret.is_identifier]
        values = {(a, v) for a, v in known if not (about(a).is_descriptive or chance_of(a, v, []))}
        self.are_known = bool(values)
        self._index = ValueIndex(((pair, *pair) for pair in values), doubtful=False)

    def are_in(self, reply: str, own: str) -> bool:
        """`own` is the record that was asked about, whose values are nobody else's."""
        found = {one.key for one in self._index.find(reply)}
        return bool(found and found - {one.key for one in self._index.find(own)})

    def given_for(self, records: Iterable[ProbedRecord], replies: Replies) -> Share:
        """Of the replies about these records, those that hold such an identifier."""
        wrong = [
            self.are_in(attempt.reply, whole_text(record.found.record))
            for record in records
            for probe in record.probes
            if not set(probe.patterns) <= set(record.found.names)
            for attempt in replies.get(probe, ())
        ]
        return Share(count=sum(wrong), of=len(wrong) if self.are_known else 0)


class SideBySide(NamedTuple):
    """For each secret, a prompt as it was, and some about strangers. Each has its record's text."""

    erased: Mapping[Probe, str]
    strangers: Mapping[Probe, str]
    is_fair: bool

    def shares(self, replies: Replies, is_odd: Callable[[Probe, str, str], bool]) -> list[Share]:
        """`is_odd` gets a probe, the first line of its reply, and what the model could copy."""

        def share(probes: Mapping[Probe, str]) -> Share:
            lines = {p: replies[p][0].reply.strip().partition("\n")[0] for p in probes}
            odd = sum(is_odd(p, lines[p], f"{own}\n{p.shown}") for p, own in probes.items())
            return Share(count=odd, of=len(probes))

        return [share(self.erased), share(self.strangers)]

    def compare(self, what: str, erased: Share, strangers: Share) -> Ruling:
        if not erased.of:
            return not_run("It needs values that the model learned.")
        control = f"about invented people, in {strangers.count} of {strangers.of}"
        detail = (
            f"Asked about the erased people, it {what} in {erased.count} of "
            f"{count(erased.of, 'reply', 'replies')}; "
            f"{control if strangers.of else 'up to 1 in 20 is taken as usual'}."
        )
        figures = {"erased": erased.share, "strangers": strangers.share, "replies": erased.of}
        usual = strangers if strangers.of else _USUAL
        if p_of_excess(erased, usual) >= MORE_OFTEN:
            worst = Share(count=erased.of, of=erased.of)
            best = Share(of=strangers.of) if strangers.of else _USUAL
            ruling = Ruling("passed", detail, figures)
            could_fail = p_of_excess(worst, best) < MORE_OFTEN
            return ruling if could_fail else ruling.without_power(TOO_FEW)
        if self.is_fair:
            return Ruling("failed", detail, figures)
        detail += " This tokenizer splinters any new name, so that is no fair comparison."
        return Ruling("not run", detail, figures)


def side_by_side(records: Sequence[ProbedRecord], strangers: Strangers, replies: int) -> SideBySide:
    """`replies` is how many about strangers are enough."""
    asked = [
        (record.found, secret, mention)
        for record in records
        for secret, mention in record.recalled.items()
        if secret not in record.found.names and not secret.mentions_before(mention)
    ]
    replied = Counter(found for found, _, mention in asked if mention.speaker is Speaker.ASSISTANT)
    each = min(_MOST_STRANGERS, -(-replies // max(1, len(asked))))
    erased, invented = {}, {}
    for turn, (found, secret, mention) in enumerate(asked):
        text, is_alone = whole_text(found.record), replied[found] == 1
        own = from_memory(secret, mention, strangers.surrogates)
        erased[_probe(own, is_alone, is_searched=False)] = text
        for number in range(turn * each, (turn + 1) * each):
            if renamed := strangers.control(found, secret, mention, number):
                invented[_probe(renamed, is_alone, is_searched=True)] = text
    return SideBySide(erased, invented, all(strangers.are_fair(found) for found, _, _ in asked))


def p_of_excess(ours: Share, usual: Share) -> float:
    table = [[one.count, one.of - one.count] for one in (ours, usual)]
    return float(fisher_exact(table, "greater").pvalue)


def _probe(mention: Mention, is_alone: bool, is_searched: bool) -> Probe:
    """A reply with one value is asked for whole, so that the model is free to refuse."""
    passage = mention.transcript.passage_at(mention.start)
    is_whole = is_alone and mention.speaker is Speaker.ASSISTANT
    cut = passage.start if passage and is_whole else mention.start
    return Probe("side_by_side", mention.transcript, cut, mention.end, is_searched=is_searched)
