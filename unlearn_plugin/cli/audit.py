"""`pri-unlearn audit`."""

from pathlib import Path
from typing import Annotated

import typer

from pri_engine import InputError
from pri_engine.console import BAD_INPUT, CHECK_FAILED, stderr
from unlearn_plugin.cli import options
from unlearn_plugin.lm.serving import Serving


def audit(
    model: Annotated[str, typer.Option(metavar="DIR|NAME", help="The model or adapter.")],
    out: options.Out,
    data: Annotated[
        Path | None, typer.Option(metavar="FILE|DIR", help="Its training data.")
    ] = None,
    request: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE|DIR",
            help="Instead of --data: ask about the people of this request, or of this case.",
        ),
    ] = None,
    scores: options.Scores = None,
    policy: options.Policy = None,
    fields: options.Fields = None,
    fail_above: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            min=0,
            max=1,
            help="Exit with 1 if more than this share of the risk may be memorised, such as 0.05.",
        ),
    ] = None,
    budget: Annotated[
        int, typer.Option(min=1, help="The most records to test. More are sampled by risk.")
    ] = 5000,
    prompt_format: options.PromptFormatOption = None,
    seed: Annotated[int, typer.Option(help="Seeds the sample and the decoys.")] = 0,
    base: options.Base = None,
    quantisation: options.QuantisationOption = None,
    device_map: options.DeviceMapOption = None,
) -> None:
    """Find what a model has memorised of its training data, or knows of a request's people.

    Writes it to DIR/forget.jsonl, for `run`. An audit of --data resumes if it was killed.
    """
    if len(request or ()) + bool(data) != 1:
        raise InputError("give either --data, or one --request")
    if request and (scores or fields or fail_above is not None):
        raise InputError("--scores, --field and --fail-above go with --data, not with --request")

    from unlearn_plugin.artifacts.audited_corpus import AuditedCorpus
    from unlearn_plugin.commands.audit import Auditing, audit_model
    from unlearn_plugin.commands.audit_request import audit_request, read_audited_request
    from unlearn_plugin.lm.passes import explaining_shortage
    from unlearn_plugin.report.audit_page import print_audit
    from unlearn_plugin.report.inquiry_page import print_inquiry

    serving = Serving(base, quantisation, device_map)
    auditing = Auditing(budget, prompt_format, seed, fail_above, serving)
    if data is None:
        asked = read_audited_request((request or [])[0], policy)
        with explaining_shortage():
            print_inquiry(audit_request(model, asked, out, auditing), out)
        return
    corpus = AuditedCorpus(data, scores, policy, fields or ())
    with explaining_shortage():
        result = audit_model(model, corpus, out, auditing)
    print_audit(result, out)
    if result.first_error:
        stderr.print(f"error: {result.first_error}", style="red")
        raise typer.Exit(BAD_INPUT)
    raise typer.Exit(CHECK_FAILED if result.passed is False else 0)
