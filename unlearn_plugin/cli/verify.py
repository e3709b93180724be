"""`pri-unlearn verify`."""

from typing import Annotated

import typer

from pri_engine.console import warn
from unlearn_plugin.cli import options
from unlearn_plugin.lm.serving import Serving


def verify(
    model: Annotated[str, typer.Option(metavar="DIR|NAME", help="The model after unlearning.")],
    before: Annotated[str, typer.Option(metavar="DIR|NAME", help="The model before it.")],
    forget: options.Forget,
    out: options.Out,
    retain: options.Retain = None,
    scores: options.Scores = None,
    policy: options.Policy = None,
    previous: options.Previous = None,
    key_file: options.KeyFile = None,
    fields: options.Fields = None,
    utility: options.Utility = None,
    rephrasings: options.Rephrasings = None,
    holdout: options.Holdout = None,
    others: options.Others = None,
    twin: options.Twin = None,
    scope: options.ScopeOption = "subjects",
    all_checks: options.AllChecks = True,
    prompt_format: options.PromptFormatOption = None,
    seed: Annotated[int, typer.Option(help="Seeds sampling and the choice of other records.")] = 0,
    base: options.Base = None,
    quantisation: options.QuantisationOption = None,
    device_map: options.DeviceMapOption = None,
    memory: options.Memory = None,
    micro_batch_size: options.MicroBatchSize = None,
    gradient_checkpointing: options.Checkpointing = None,
) -> None:
    """Test whether a model has forgotten records, whoever unlearned it. Exits with 1 if not."""
    from unlearn_plugin.artifacts.inputs import load_inputs

    inputs = load_inputs(
        forget,
        retain=retain,
        scores=scores,
        policy=policy,
        utility=utility,
        rephrasings=rephrasings,
        holdout=holdout,
        others=others,
        previous=previous,
        key_file=key_file,
        fields=fields,
    )
    for warning in inputs.warnings:
        warn(warning)

    from unlearn_plugin.commands.verify import Measuring, verify_models
    from unlearn_plugin.lm.memory import Limits
    from unlearn_plugin.report import print_summary

    thoroughness = options.thoroughness(all_checks)
    serving = Serving(base, quantisation, device_map)
    limits = Limits(micro_batch_size, gradient_checkpointing, memory)
    measuring = Measuring(thoroughness, scope, prompt_format, twin, seed, serving, limits)
    report = verify_models(before, model, inputs, out, measuring)
    print_summary(report, out)
    raise typer.Exit(report.exit_code)
