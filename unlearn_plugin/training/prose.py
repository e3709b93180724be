"""Which words of a record the model knows only because it saw that record.

No detector finds a safe word or the story of a claim. So the model reads the record again as if it
were a stranger's, with every name, value and uncommon word replaced. What it still predicts is
language, or the firm's stock wording. What it no longer predicts is the person's own.
"""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid
from transformers import PreTrainedModel

from pri_engine.values import squash
from unlearn_plugin.data.findings import allowed_in
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.mentions import locate
from unlearn_plugin.data.population import Population
from unlearn_plugin.data.secrets import Mention, RecordSecrets
from unlearn_plugin.data.terms import WORD
from unlearn_plugin.lm.likelihood import Example, evaluating, predict, summarise
from unlearn_plugin.lm.processes import map_together
from unlearn_plugin.training.distilling import Reading
from unlearn_plugin.training.scenes import Version
from unlearn_plugin.training.stand_ins import StandIns
from unlearn_plugin.training.targets import Target, View

_STRANGERS = 3
_KNOWN = -2.3
"""In nats: a token that the model finds less likely than this, it has not learned."""
_OWN_BY = 1.0
"""In nats, over the same token in a stranger's record."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """A view, with what the old model said of it."""

    view: View
    is_rephrased: bool
    old: Reading
    levels: Tensor
    """Each token's log-odds: a stranger's where it is the person's own, and else as in `old`."""

    @property
    def own_prose(self) -> list[int]:
        """Positions in the transcript."""
        return [*compress(self.view.positions, self.levels < self.old.level)]

    @cached_property
    def size(self) -> int:
        """How many tokens there are to forget, and at least 1."""
        return max(1, len(self.own_prose) + sum(len(one.tokens) for one in self.view.learned))


def lessons_of(
    model: PreTrainedModel, targets: Sequence[Target], stand_ins: StandIns, forget_set: ForgetSet
) -> list[list[Lesson]]:
    """For each target, the views in which the model knows something of the person."""

    def read(asked: tuple[int, View]) -> tuple[Reading, Tensor]:
        number, view = asked
        (old,) = summarise(model, [view.example], Reading.of)
        found = targets[number].found
        return old, _levels(model, found, view, stand_ins, old, forget_set.population)

    views = [(n, view) for n, one in enumerate(targets) for view in (*one.views, *one.rephrased)]
    readings = map_together(lambda part: [*map(read, part)], views)
    lessons: list[list[Lesson]] = [[] for _ in targets]
    for (number, view), reading in zip(views, readings, strict=True):
        lesson = Lesson(view, view in targets[number].rephrased, *reading)
        # An earlier request's prose is gone by now, and is held there.
        if view.learned or lesson.own_prose or (targets[number].earlier and view.prose):
            lessons[number].append(lesson)
    return lessons


def _levels(
    model: PreTrainedModel,
    found: RecordSecrets,
    view: View,
    stand_ins: StandIns,
    old: Reading,
    population: Population,
) -> Tensor:
    said = {at for one in view.prose for at in view.transcript.tokens_in(one.start, one.end)}
    values = (mention for secret in view.secrets for mention in secret.mentions)
    said -= {at for mention in (*values, *_spared(found, view)) for at in mention.tokens}
    common, uncommon = _wording(view, population)
    said &= common | uncommon
    known = logsigmoid(old.level)
    is_uncommon = torch.tensor([at in uncommon for at in view.positions])
    is_judged = torch.tensor([at in said for at in view.positions])
    is_judged &= known > _KNOWN
    if not is_judged.any():
        return old.level
    strangers = stand_ins.strangers(view, _STRANGERS)

    def read(replaced: Collection[int]) -> Tensor:
        each = [_read_as(model, view, one, old, replaced, n) for n, one in enumerate(strangers)]
        return torch.stack(each).median(0).values

    def is_own(stranger: Tensor) -> Tensor:
        return is_judged & (known - logsigmoid(stranger) > _OWN_BY)

    # Wording that others' records have too is the person's own only if it goes with the name.
    stranger = read(()) if view.secrets and (is_judged & ~is_uncommon).any() else old.level
    if (is_judged & is_uncommon).any():
        # An own word calls up the next, so none may stay.
        replaced = uncommon.union(compress(view.positions, is_own(stranger)))
        stranger = read(replaced).where(is_uncommon, stranger)
    return stranger.where(is_own(stranger), old.level)


def _wording(view: View, population: Population) -> tuple[set[int], set[int]]:
    """The tokens of words that others' records use often or in the same phrase, and the rest."""
    transcript = view.transcript
    common: set[int] = set()
    uncommon: set[int] = set()
    for passage in transcript.passages:
        said = list(WORD.finditer(transcript.text, passage.start, passage.end))
        in_phrases = population.shared_words([squash(word[0]) for word in said])
        for number, word in enumerate(said):
            is_common = number in in_phrases or squash(word[0]) in population.common_words
            (common if is_common else uncommon).update(transcript.tokens_in(*word.span()))
    return common, uncommon


def _read_as(
    model: PreTrainedModel,
    view: View,
    stranger: Version,
    old: Reading,
    replaced: Collection[int],
    seed: int,
) -> Tensor:
    """The view's log-odds in a stranger's text, where the `replaced` tokens give way to rivals."""
    transcript, places = stranger.transcript, stranger.originals()
    rng, ids = random.Random(seed), list(transcript.ids)
    special = transcript.tokenizer.added_tokens_decoder.keys()
    substitutes: dict[int, int] = {}
    is_repeated = []
    for at, place in places.items():
        own, *rivals = old.tokens[place].tolist()
        is_repeated.append(own in substitutes and view.positions[place] in replaced)
        if view.positions[place] in replaced:
            choices = [rival for rival in rivals if rival not in special] or rivals
            ids[at] = substitutes.setdefault(own, rng.choice(choices))
    with evaluating(model):
        (now,) = predict(model, [Example(ids, [*places])])
        true = now._replace(tokens=now.tokens.new_tensor([transcript.ids[at] for at in places]))
        level, copied = (one.odds(one.tokens[:, None])[:, 0].cpu() for one in (true, now))
    # Any model repeats a word that it was shown.
    level = level.maximum(copied).where(torch.tensor(is_repeated), level)
    return old.level.index_put((torch.tensor([*places.values()]),), level)


def _spared(found: RecordSecrets, view: View) -> list[Mention]:
    """The firm's own values, other people's, and what the policy allows."""
    findings = [finding for skipped in found.skipped for finding in skipped.findings]
    findings += allowed_in(found.record, found.score) if found.score else []
    return [one for finding in findings for one in locate(view.transcript, found.record, finding)]
