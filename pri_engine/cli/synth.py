"""pri-engine synth"""

import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from pri_engine.console import stderr
from pri_engine.errors import InputError
from pri_engine.records.output import whole_file


def synth(
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Write here, not to standard output.")
    ] = None,
    records: Annotated[int, typer.Option("--records", "-n", min=1, help="How many.")] = 1700,
    seed: Annotated[int, typer.Option(help="The same seed gives the same data.")] = 0,
    named: Annotated[
        bool, typer.Option("--named", help="Ask by name in every category, not by file reference.")
    ] = False,
    rephrasings: Annotated[
        Path | None, typer.Option(help="Also write each fact's other phrasings here.")
    ] = None,
    utility: Annotated[
        Path | None, typer.Option(help="Also write questions without personal data here.")
    ] = None,
) -> None:
    """Generate labelled questions and answers about invented people."""
    from pri_engine.synth import PHRASINGS, general, generate

    paths = [path.resolve() for path in (out, rephrasings, utility) if path]
    if len(set(paths)) < len(paths):
        raise InputError("--out, --rephrasings and --utility each need a file of their own")
    facts = generate(records, seed, named)
    _write(out, (fact.row() for fact in facts))
    if rephrasings:
        _write(rephrasings, (fact.rephrased(i) for fact in facts for i in range(1, len(PHRASINGS))))
    if utility:
        _write(utility, general(seed))
    subjects = len({fact.subject for fact in facts})
    stderr.print(f"Wrote {len(facts):,} records about {subjects:,} invented people.")


def _write(path: Path | None, rows: Iterable[Mapping[str, Any]]) -> None:
    with whole_file(path) if path else nullcontext(sys.stdout) as stream:
        stream.writelines(json.dumps(row) + "\n" for row in rows)
