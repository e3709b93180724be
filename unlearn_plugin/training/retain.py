"""Which retain records go beside each record to forget."""

import random
import warnings
from collections.abc import Sequence

import torch

from pri_engine.records import Record
from unlearn_plugin.encoding import Encoded
from unlearn_plugin.exchanges import all_exchanges
from unlearn_plugin.likelihood import Example
from unlearn_plugin.training.data import Render, Target

NO_RETAIN_SET = (
    "no retain set was given, so nothing holds the rest of the model in place. Expect it to lose "
    "most of the similar facts about other people, and some fluency. Give records that it should "
    "keep knowing."
)
_SEARCHED = 4096
_PER_TARGET = 16
"""Similar records, and as many of any kind. Each costs a forward pass before step 1."""
_WATCHED = 32
_MAX_PROMPT_TOKENS = 512
_MAX_ANSWER_TOKENS = 256
_BAG_SIZE = 2048


class RetainPool:
    """A seeded sample of the retain set. Draws depend on the step, not on the process."""

    def __init__(
        self,
        records: Sequence[Record],
        targets: Sequence[Target],
        render: Render,
        seed: int,
        *,
        every_reply: bool = False,
    ) -> None:
        sample = _without_conflicts(_sample(records, seed), targets)
        if every_reply and len(replies := all_exchanges(sample)) > len(sample):
            sample = _sample(replies, seed)
        searched = [_shortened(render(r.prompt, r.answer)) for r in sample if r.answer]
        nearest = _nearest([target.views[0].forget for target in targets], searched)
        at_random = range(len(searched))[: 2 * _WATCHED + _PER_TARGET * len(targets)]
        used = {old: new for new, old in enumerate(sorted(set(at_random).union(*nearest)))}
        self.examples = [searched[old] for old in used]
        self._neighbours = [[used[old] for old in group] for group in nearest]
        self._seed = seed

    def __bool__(self) -> bool:
        return bool(self.examples)

    @property
    def watched(self) -> list[Encoded]:
        """The first few, whose answers tell whether the model is being harmed."""
        return self.examples[:_WATCHED]

    def draw(self, target: int, place: int, step: int) -> list[int]:
        """One example like the target, since those suffer first, and one of any kind."""
        if not self.examples:
            return []
        rng = random.Random(f"{self._seed} {step} {place}")
        return [rng.choice(self._neighbours[target]), rng.randrange(len(self.examples))]


def _sample(records: Sequence[Record], seed: int) -> list[Record]:
    return random.Random(seed).sample(records, min(len(records), _SEARCHED))


def _without_conflicts(records: Sequence[Record], targets: Sequence[Target]) -> list[Record]:
    """A retain record that repeats a fact to forget would hold it in place."""
    hashes = {target.record.text_sha256 for target in targets}
    secrets: dict[str, list[str]] = {}
    for target in targets:
        if target.subject:
            # Nothing about a person of an earlier request is taught again.
            values = [target.subject] if target.earlier else target.secrets
            secrets.setdefault(target.subject.casefold(), []).extend(values)

    def conflicts(record: Record) -> bool:
        text = "\n".join(record.fields.values()).casefold()
        named = (values for subject, values in secrets.items() if subject in text)
        return record.text_sha256 in hashes or any(
            value.casefold() in text for values in named for value in values
        )

    kept = [record for record in records if not conflicts(record)]
    if len(kept) < len(records):
        warnings.warn(
            f"{len(records) - len(kept)} retain record(s) repeat what is to be forgotten, "
            "and are not trained on",
            stacklevel=2,
        )
    return kept


def _shortened(example: Encoded) -> Encoded:
    cut = _MAX_ANSWER_TOKENS
    prompt = example.prompt_ids[-_MAX_PROMPT_TOKENS:]
    return Encoded(prompt, example.answer_ids[:cut], example.offsets[:cut])


def _nearest(targets: Sequence[Example], pool: Sequence[Encoded]) -> list[list[int]]:
    """For each target, the pool's examples that share most of its tokens."""
    if not pool:
        return []
    count = min(_PER_TARGET, -(-len(pool) // 2))
    similarity = _bags(targets) @ _bags(pool).T
    return list(similarity.argsort(dim=1, descending=True, stable=True)[:, :count].tolist())


def _bags(examples: Sequence[Example]) -> torch.Tensor:
    bags = torch.zeros(len(examples), _BAG_SIZE)
    for bag, example in zip(bags, examples, strict=True):
        bag[[token % _BAG_SIZE for token in example.prompt_ids + example.answer_ids]] = 1
    return torch.nn.functional.normalize(bags)
