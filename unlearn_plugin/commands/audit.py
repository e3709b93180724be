"""The whole of `pri-unlearn audit`: which of its training records has one model memorised?"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from transformers import PreTrainedModel, PreTrainedTokenizerBase

from pri_engine import InputError
from pri_engine.console import stderr, warn
from pri_engine.records import Record
from pri_engine.surrogates import Surrogates
from unlearn_plugin.artifacts.audit_folder import RECORDS_FILE, AuditFolder
from unlearn_plugin.artifacts.audited_corpus import AuditedCorpus, AuditSample
from unlearn_plugin.artifacts.hashing import model_source
from unlearn_plugin.artifacts.manifest import AUDIT_FILE, REPORT_FILE
from unlearn_plugin.data.finder import SecretFinder
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.layout import Layout, choose_format
from unlearn_plugin.data.secrets import RecordSecrets
from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.guessable import AuditedPopulation, Commonness
from unlearn_plugin.evaluation.memorisation import Examiner, without_luck
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.reporting import progress
from unlearn_plugin.lm.serving import AS_STORED, Serving
from unlearn_plugin.report.audit_model import Audit, audited_records, summarise
from unlearn_plugin.report.audit_page import render


@dataclass(frozen=True)
class Auditing:
    budget: int
    """The most records that are tested."""
    prompt_format: PromptFormat | None = None
    """None takes the one in which the model knows the answers best."""
    seed: int = 0
    fail_above: float | None = None
    serving: Serving = AS_STORED


def load_audited(name: str, serving: Serving) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    if serving.base and not loading.is_adapter(name):
        raise InputError("--base names the model under an adapter, and --model is no adapter")
    return loading.load(name, serving)


def audit_model(name: str, corpus: AuditedCorpus, out: Path, auditing: Auditing) -> Audit:
    serving = auditing.serving
    model, tokenizer = load_audited(name, serving)
    sources = [model_source("model_before", name), *corpus.files]
    if base := loading.base_of(name, serving):
        sources.append(model_source("model_under_adapter", base))
    folder = AuditFolder(out, sources)

    stderr.print("Reading the corpus")
    sample = corpus.draw(auditing.budget, auditing.seed)
    if sample.unscanned:
        warn(f"text in these fields is not audited: {', '.join(sample.unscanned)}. See --field.")
    first_try = PromptFormat.CHAT if tokenizer.chat_template else PromptFormat.PLAIN
    errors = _rejections(Layout(tokenizer, auditing.prompt_format or first_try), sample.records)
    records = {at: record for at, record in sample.records.items() if at not in errors}
    if errors and not records:
        raise InputError(next(iter(errors.values())))
    prompt_format = auditing.prompt_format or choose_format(model, tokenizer, [*records.values()])
    layout = Layout(tokenizer, prompt_format)
    found, examiner = _find_secrets(model, layout, sample, records, auditing.seed)

    policy = sample.policy.sha256 if sample.policy else None
    asked = [prompt_format, serving.quantisation, auditing.budget, auditing.seed]
    results = folder.begin([policy, corpus.fields, *asked])
    if results:
        stderr.print(f"Resuming after {count(len(results), 'record')}")
    left = [position for position in found if position not in results]
    with progress("Testing", len(left), "records") as advance:
        for position in left:
            results[position] = examiner.examine(found[position])
            folder.note(position, results[position])
            advance(1)
    results = without_luck(results)

    lines = audited_records(sample, results, errors)
    folder.write(RECORDS_FILE, (line.model_dump_json() for line in lines))
    lines = audited_records(sample, results, errors)
    memorised = [records[position] for position, line in enumerate(lines) if line.memorised]
    memorised.sort(key=lambda record: -(sample.scores[record.text_sha256].pri or 0))
    folder.write_forget_set(memorised)
    lines = audited_records(sample, results, errors)
    audit = summarise(lines, sample, sources, prompt_format, auditing.seed, auditing.fail_above)
    folder.write(AUDIT_FILE, [audit.model_dump_json(indent=2)])
    folder.write(REPORT_FILE, [render(audit)])
    folder.finish()
    return audit


def _rejections(layout: Layout, records: Mapping[int, Record]) -> dict[int, str]:
    """A chat template may refuse a record, such as one with a role that it does not know."""
    errors = {}
    for position, record in records.items():
        try:
            layout.transcript(record)
        except InputError as error:
            errors[position] = str(error)
    return errors


def _find_secrets(
    model: PreTrainedModel,
    layout: Layout,
    sample: AuditSample,
    records: Mapping[int, Record],
    seed: int,
) -> tuple[dict[int, RecordSecrets], Examiner]:
    population = AuditedPopulation(
        sample.peers, lambda peers: [sample.scores[peer.text_sha256] for peer in peers]
    )
    # As after an earlier request, the population names the very people whose secrets are sought.
    finder = SecretFinder(layout, sample.scores, population, is_earlier=True)
    found = finder.find(list(records.values()))
    commonness = Commonness({one.record.text_sha256: one for one in found}.values())
    examiner = Examiner(model, Surrogates(population.values), commonness, seed)
    return dict(zip(records, found, strict=True)), examiner
