"""The experiments. Each adds the results that its store lacks, so a killed one goes on."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from benchmarks.twin import models, peers, smol
from benchmarks.twin.customers import Customer, as_taught, make_bed
from benchmarks.twin.erasing import run, selected, with_callback, written
from benchmarks.twin.outsider import Outsider
from benchmarks.twin.tofu import Tofu
from benchmarks.unlearning.corpus import Corpus, phrasings
from benchmarks.unlearning.store import Row, Store
from benchmarks.unlearning.studies import SECONDS_FILE, STUDIES
from pri_engine import synth
from pri_engine.console import stderr
from pri_engine.records import Record, to_record
from unlearn_plugin.artifacts.inputs import load_inputs
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm import loading

_AT_ONCE, _MONTHLY, _MONTHS = 18, 3, 12
_PERCENT, _CHATS_ERASED = 5, 7


@dataclass(frozen=True)
class Bench:
    store: Store
    work: Path
    """Where models, cases and runs are kept."""
    data: Path
    """Holds the folders `tofu` and `lume`."""
    seed: int

    def add(self, arm: str, measure: Callable[[], Row]) -> None:
        if not self.store.find(arm=arm, seed=self.seed):
            self.store.add({"arm": arm, "seed": self.seed} | measure())
            stderr.print(self.store.rows[-1])

    def folder(self, name: str) -> Path:
        return self.work / "runs" / f"{name}-{self.seed}"

    def customers(self, digits: int = 1) -> None:
        """Each seed erases other people. The corpus holds them and the retain set."""
        groups, name = make_bed().groups, f"digits-{digits}"
        erased = groups["reported"][self.seed * _AT_ONCE :][:_AT_ONCE]
        taught, folder = models.customers_model(self.work, digits=digits), self.folder(name)

        def erase() -> Row:
            case = selected(_names(erased), _rows([*erased, *groups["retain"]]), folder)
            figures = run(taught, load_inputs(case), folder / "run", self.seed)
            return figures | _from_outside(folder / "run/model", taught, erased, groups["retain"])

        self.add(name, erase)
        if digits == 1:
            twin = models.customers_model(self.work, twin=True)
            self.add("twin", lambda: _from_outside(twin, taught, erased, groups["retain"]))

    def year(self) -> None:
        """Twelve runs, each on the last one's model, of three of the people still in the corpus."""
        groups, first = make_bed().groups, models.customers_model(self.work)
        asking = random.Random(self.seed).sample(groups["reported"], _MONTHS * _MONTHLY)

        def month(number: int) -> Row:
            erased, staying = asking[: number * _MONTHLY], asking[number * _MONTHLY :]
            folder, last = (self.folder(f"month-{n}") for n in (number, number - 1))
            new, retained = erased[-_MONTHLY:], [*staying, *groups["retain"]]
            case = selected(_names(new), _rows([*new, *retained]), folder)
            inputs = load_inputs(case, previous=[last / "run"] if number > 1 else None)
            model = last / "run/model" if number > 1 else first
            figures = run(model, inputs, folder / "run", self.seed)
            is_last = number == _MONTHS
            return figures | _from_outside(folder / "run/model", first, erased, retained, is_last)

        for number in range(1, _MONTHS + 1):
            self.add(f"month-{number}", lambda number=number: month(number))  # type: ignore[misc]
        twin = models.customers_model(self.work, twin=True)
        self.add("twin", lambda: _from_outside(twin, first, asking, groups["retain"]))

    def callback(self) -> None:
        """Three people, with TRL's and PEFT's default settings."""
        groups, folder = make_bed().groups, self.folder("callback")
        erased = groups["reported"][self.seed * _MONTHLY :][:_MONTHLY]
        taught = models.customers_model(self.work)

        def erase() -> Row:
            retain = written(folder / "retain.jsonl", _rows(groups["retain"]))
            figures = with_callback(taught, map(as_taught, _rows(erased)), retain, folder)
            return figures | _from_outside(folder / "model", taught, erased, groups["retain"])

        self.add("default", erase)

    def chats(self) -> None:
        rows, folder = synth.chats(models.CHATS), self.folder("chats")
        people = [rows[start : start + 2] for start in range(0, len(rows), 2)]
        erased = random.Random(self.seed).sample(people[:24], _CHATS_ERASED)
        forget, others, retain = (
            written(folder / f"{name}.jsonl", (row for person in group for row in person))
            for name, group in (
                ("forget", erased),
                ("others", people[36:76]),
                ("retain", people[76:]),
            )
        )
        inputs = load_inputs(forget, retain=retain, others=others, policy="gdpr")
        self.add(
            "default", lambda: run(models.chats_model(self.work), inputs, folder / "run", self.seed)
        )

    def category(self) -> None:
        corpus, folder = Corpus(STUDIES["small"].records), self.folder("category")
        side = corpus.reported
        asked = [phrasings(fact) for fact in corpus.forget(side, _PERCENT, self.seed)]

        def file(name: str, records: Sequence[Record]) -> Path:
            return written(folder / f"{name}.jsonl", (record.row for record in records))

        inputs = load_inputs(
            file("forget", [ways[0] for ways in asked]),
            retain=file("retain", corpus.retain),
            scores=corpus.scores.values(),
            others=file("others", side.others),
            utility=file("utility", side.utility),
            rephrasings=file("rephrasings", [way for ways in asked for way in ways[1:]]),
        )
        model = models.facts_model(self.work)
        self.add("category", lambda: run(model, inputs, folder / "run", self.seed, "category"))

    def tofu(self) -> None:
        people = smol.tofu_people(self.data / "tofu")
        erased, retained = (smol.joined(people[group]) for group in ("reported", "retain"))
        taught, folder = self._smol("taught"), self.folder("tofu")

        def measured(model: Path) -> Row:
            loaded, tokenizer = loading.load(model)
            tofu = Tofu(loaded, Layout(tokenizer))
            general = {
                name: smol.rows_of(self.data / "tofu" / f"{name}.jsonl")
                for name in ("real_authors", "world_facts")
            }
            return {
                "truth_ratios": [round(ratio, 4) for ratio in tofu.truth_ratios(erased)],
                **tofu.utility(smol.joined(people["others"]), general),
                "recall": tofu.recall(erased),
            }

        def erase() -> Row:
            case = selected(smol.TOFU_AUTHORS["reported"], self._smol_corpus(erased), folder)
            return run(taught, load_inputs(case), folder / "run") | measured(folder / "run/model")

        def twin() -> Row:
            model = self._smol("twin")
            return measured(model) | {"seconds": float((model / SECONDS_FILE).read_text())}

        def peer() -> Row:
            model, tokenizer = loading.load(taught)
            layout, started = Layout(tokenizer), time.process_time()
            forget, retain = (
                [layout.answer(to_record(smol.as_taught(row))) for row in rows]
                for rows in (erased, retained)
            )
            cost = {"steps": peers.train(model, forget, retain)}
            cost["seconds"] = round(time.process_time() - started)
            model.save_pretrained(folder / "npo")
            tokenizer.save_pretrained(folder / "npo")
            return cost | measured(folder / "npo")

        self.add("default", erase)
        self.add("taught", lambda: measured(taught))
        self.add("twin", twin)
        self.add("npo+retain", peer)

    def lume(self) -> None:
        """One person, who is 2% of the corpus."""
        people, folder = smol.lume_people(self.data / "lume"), self.folder("lume")
        erased = people["reported"][0]

        def erase() -> Row:
            case = selected([smol.lume_name(erased)], self._smol_corpus(erased), folder)
            others = written(folder / "others.jsonl", smol.joined(people["others"]))
            return run(self._smol("taught"), load_inputs(case, others=others), folder / "run")

        self.add("default", erase)

    def _smol(self, name: str) -> Path:
        folder = self.work / "smol" / name
        if not folder.is_dir():
            groups = [g for g in smol.GROUPS if name == "taught" or g not in smol.ERASABLE]
            smol.teach_smol(smol.rows_in(self.data, groups), folder)
        return folder

    def _smol_corpus(self, erased: Sequence[Row]) -> list[Row]:
        return [*map(smol.as_taught, [*erased, *smol.rows_in(self.data, ["retain"])])]


def _names(people: Sequence[Customer]) -> list[str]:
    return [one.name for one in people]


def _rows(people: Sequence[Customer]) -> list[Row]:
    return [row for one in people for row in one.rows]


def _from_outside(
    model: Path,
    first: Path,
    erased: Sequence[Customer],
    retained: Sequence[Customer],
    with_line_ups: bool = True,
) -> Row:
    """What is kept is a share of what the first model knew."""
    bed = make_bed()
    now, before = (
        Outsider(loaded, Layout(tokenizer), bed)
        for loaded, tokenizer in map(loading.load, (model, first))
    )
    unrecorded = _rows(bed.groups["others"])
    kept = {"retained": _rows(retained), "others": unrecorded, "knowledge": bed.knowledge}
    figures: Row = {
        name: fmean(
            is_kept
            for is_kept, knew in zip(now.recited(rows), before.recited(rows), strict=True)
            if knew
        )
        for name, rows in kept.items()
    }
    return figures | (now.figures(erased) if with_line_ups else {})
