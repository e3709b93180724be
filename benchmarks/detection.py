"""Detection quality, speed and scaling, beside stock Presidio in the same run.

    python -m spacy download en_core_web_lg
    python benchmarks/detection.py LABELLED.jsonl... [--ner MODEL]... [--every N]

Speeds are records per CPU-second once the models are loaded, the best of several passes. UnPII's
covers finding the fields, detecting, scoring and writing JSON; stock Presidio's only detecting.
"""

import argparse
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial

from pri_engine import Engine, load_policy
from pri_engine.attributes import ATTRIBUTES
from pri_engine.errors import InputError
from pri_engine.records import load_records
from pri_engine.records.scores import Finding
from pri_engine.scoring.evaluation import LabelledRecord, compare, read_examples

Found = Sequence[Sequence[Finding] | None]

STOCK_THRESHOLD = 0.35
STOCK_ENTITIES = {
    "PERSON": "name",
    "PHONE_NUMBER": "phone",
    "EMAIL_ADDRESS": "email",
    "CREDIT_CARD": "credit_card",
    "IBAN_CODE": "bank_account",
    "US_BANK_NUMBER": "bank_account",
    "US_SSN": "us_ssn",
    "US_ITIN": "tax_id",
    "US_PASSPORT": "passport",
    "US_DRIVER_LICENSE": "driver_license",
    "IP_ADDRESS": "ip_address",
}
REPEATED_TEXTS = {
    "digits": "1234567890",
    "spaced digits": "12 345 ",
    "one token": "aGVsbG8x",
    "spaces": " ",
    "dense PII": "Maya Okafor, SSN 536-22-1487, has asthma and lives at 4 Elm St, Dayton. ",
    "French numbers": "Voici les chiffres de la semaine : 12 345 678 90, 01 23 45 67 89. ",
    "Chinese": "我叫王建国，电话13912345678，住在北京市朝阳区建国路88号。",
}


def cpu_seconds(work: Callable[[], object], passes: int) -> float:
    times = []
    for _ in range(passes):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def unpii(engine: Engine, examples: list[LabelledRecord]) -> Found:
    found = []
    for score in engine.score_many(example.record.row for example in examples):
        score.to_json()
        found.append(None if score.error else score.findings)
    return found


def stock_presidio(model: str) -> Callable[[list[LabelledRecord]], Found]:
    import spacy
    import tldextract
    from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
    from presidio_analyzer.nlp_engine import (
        NerModelConfiguration,
        NlpEngineProvider,
        SpacyNlpEngine,
    )

    try:  # loaded here, since Presidio would download a missing model
        pipeline = spacy.load(model)
    except OSError:
        raise InputError(f"run `python -m spacy download {model}`, or pass --no-stock") from None
    # Presidio's email check would fetch the suffix list; this keeps it to the bundled one.
    vars(tldextract)["extract"] = tldextract.TLDExtract(suffix_list_urls=())
    provider = NlpEngineProvider()
    settings = provider.nlp_configuration["ner_model_configuration"]
    nlp_engine = SpacyNlpEngine(ner_model_configuration=NerModelConfiguration.from_dict(settings))
    nlp_engine.nlp = {"en": pipeline}
    analyzer = BatchAnalyzerEngine(AnalyzerEngine(nlp_engine=nlp_engine))

    def detect(examples: list[LabelledRecord]) -> Found:
        fields = [(i, *field) for i, e in enumerate(examples) for field in e.record.fields.items()]
        results = analyzer.analyze_iterator(
            [text for *_, text in fields], "en", batch_size=64, score_threshold=STOCK_THRESHOLD
        )
        found: list[list[Finding]] = [[] for _ in examples]
        for (index, field, _), own in zip(fields, results, strict=True):
            found[index] += [
                Finding(
                    attribute=STOCK_ENTITIES[result.entity_type],
                    field=field,
                    start=result.start,
                    end=result.end,
                    confidence=result.score,
                    detector="stock",
                )
                for result in own
                if result.entity_type in STOCK_ENTITIES
            ]
        return found

    return detect


def measure(
    name: str,
    detect: Callable[[list[LabelledRecord]], Found],
    examples: list[LabelledRecord],
    passes: int,
) -> float:
    """Prints one row of the table, and returns the speed."""
    start = time.process_time()
    found = detect(examples)
    seconds = time.process_time() - start
    if passes > 1:
        seconds = cpu_seconds(partial(detect, examples), passes - 1)
    result, speed = compare(examples, found), len(examples) / seconds
    names = {key: own["name"] for key, own in result.spans.items() if "name" in own}
    cells = (
        name,
        f"{result.micro.f1 or 0:.3f}",
        ", ".join(f"{key} {counts.f1 or 0:.3f}" for key, counts in names.items()) or "-",
        f"{len(result.flagged)} of {result.no_pii}" if result.no_pii else "-",
        f"{speed:,.0f}",
    )
    print(f"| {' | '.join(cells)} |", flush=True)
    return speed


def print_scaling(engine: Engine, texts: list[str], length: int) -> None:
    def seconds(records: list[str], passes: int) -> float:
        return cpu_seconds(lambda: list(engine.score_many(records)), passes)

    print("\n| Ten times as much | CPU-seconds | Times as long |\n|---|---|---|")
    sizes = {f"{10 * len(texts):,} records": (texts, texts * 10)}
    for name, unit in {"the file's text": "\n".join(texts) + "\n", **REPEATED_TEXTS}.items():
        short = (unit * (length // 10 // len(unit) + 1))[: length // 10]
        sizes[f"{length:,} characters of {name}"] = ([short], [short * 10])
    for name, (small, large) in sizes.items():
        before, after = seconds(small, 3), seconds(large, 2)
        print(f"| {name} | {after:.2f} | {after / before:.1f} |", flush=True)


def main() -> None:
    warnings.filterwarnings("ignore", "these fields were not scanned")  # the labels
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="+", help="labelled records, as for `pri-engine evaluate`")
    parser.add_argument("--ner", action="append", default=[], help="also measure with this model")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth record")
    parser.add_argument("--passes", type=int, default=3, help="with --ner there is only one")
    parser.add_argument("--stock-model", default="en_core_web_lg", help="a name or a folder")
    parser.add_argument("--no-stock", action="store_true", help="leave out stock Presidio")
    parser.add_argument("--length", type=int, default=1_000_000, help="0 leaves out scaling")
    arguments = parser.parse_args()

    examples = read_examples(load_records(arguments.files), ATTRIBUTES)[:: arguments.every]
    stock = None if arguments.no_stock else stock_presidio(arguments.stock_model)
    policy = load_policy("unpii")

    def loaded(ner: str | None) -> Engine:
        engine = Engine(policy, ner=ner)
        engine.score("Maya Okafor, (312) 555-0172, lives in Dayton")
        return engine

    engine = loaded(None)
    print(
        "| Detector | Micro-F1 | Names, span F1 | Clean records flagged | Records per CPU-second |"
    )
    print("|---|---|---|---|---|")
    ours = measure("UnPII", partial(unpii, engine), examples, arguments.passes)
    for model in arguments.ner:
        measure(f"UnPII with `--ner {model}`", partial(unpii, loaded(model)), examples, passes=1)
    if stock:
        theirs = measure("Stock Presidio", stock, examples, arguments.passes)
        print(f"\nThe default detector is {ours / theirs:.1f} times as fast as stock Presidio.")
    texts = ["\n".join(example.record.fields.values()) for example in examples]
    if arguments.length:
        print_scaling(engine, texts, arguments.length)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
