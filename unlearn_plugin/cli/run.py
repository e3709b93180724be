"""`pri-unlearn run`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.console import CHECK_FAILED, stdout, warn
from unlearn_plugin.cli import options
from unlearn_plugin.lm.serving import Serving
from unlearn_plugin.training.recipes import Method, RecipeName, Settings, make_recipe

if TYPE_CHECKING:
    from unlearn_plugin.evaluation.measure import Evaluation

_ANSWERS_SHOWN = 4
_GROUPS = {
    "forget": "To forget",
    "retain": "Other people",
    "others": "Other people, outside the retain set",
    "utility": "General questions",
}


def _setting(description: str, *names: str, least: int | None = None) -> object:
    return typer.Option(*names, help=description, rich_help_panel="Training", min=least)


def run(
    model: Annotated[
        str, typer.Option(metavar="DIR|NAME", help="The model or adapter. It is never changed.")
    ],
    forget: options.Forget,
    out: options.Out,
    retain: options.Retain = None,
    scores: options.Scores = None,
    policy: options.Policy = None,
    previous: options.Previous = None,
    key_file: options.KeyFile = None,
    fields: options.Fields = None,
    prompt_format: options.PromptFormatOption = None,
    method: Annotated[
        Method, typer.Option(help="The loss.", rich_help_panel="Recipe")
    ] = Method.NPO,
    recipe: Annotated[
        RecipeName,
        typer.Option(
            help="default: forget the whole person. paper: (1 + PRI) × the loss, and no more.",
            rich_help_panel="Recipe",
        ),
    ] = RecipeName.DEFAULT,
    retain_weight: Annotated[
        float | None,
        typer.Option(
            help="Weight of the retain loss. Default: 5; 0 for paper.", rich_help_panel="Recipe"
        ),
    ] = None,
    early_stop: Annotated[
        bool,
        typer.Option(
            help="End once all is forgotten; keep the best step.", rich_help_panel="Recipe"
        ),
    ] = True,
    beta: Annotated[
        float | None,
        typer.Option(help="β of the loss. Default: 0.1; 2.5 for simnpo.", rich_help_panel="Recipe"),
    ] = None,
    learning_rate: Annotated[float | None, _setting("Default: set by the model's width.")] = None,
    max_steps: Annotated[
        int | None, _setting("Default: up to nine rounds, until all is gone.", least=1)
    ] = None,
    batch_size: Annotated[
        int, _setting("Records to forget per step.", least=1)
    ] = Settings.batch_size,
    rank: Annotated[int, _setting("LoRA's rank.", least=1)] = Settings.rank,
    all_weights: Annotated[
        bool | None,
        _setting("Default: LoRA to unlearn, all weights to retrain.", "--all-weights/--lora"),
    ] = None,
    retrain: Annotated[
        str | None,
        typer.Option(
            metavar="BASE",
            help="Do not unlearn: fine-tune this base model afresh on the records that stay.",
            rich_help_panel="Retraining",
        ),
    ] = None,
    epochs: Annotated[
        int,
        typer.Option(help="As many as the model had.", min=1, rich_help_panel="Retraining"),
    ] = 3,
    seed: Annotated[int, _setting("Seeds training and measuring.", least=0)] = 0,
    utility: options.Utility = None,
    rephrasings: options.Rephrasings = None,
    holdout: options.Holdout = None,
    others: options.Others = None,
    twin: options.Twin = None,
    scope: options.ScopeOption = "subjects",
    all_checks: options.AllChecks = False,
    show_answers: Annotated[
        bool,
        typer.Option(
            "--show-answers",
            help="Print some answers before and after. They hold personal data.",
            rich_help_panel="Measuring",
        ),
    ] = False,
    base: options.Base = None,
    quantisation: options.QuantisationOption = None,
    device_map: options.DeviceMapOption = None,
    memory: options.Memory = None,
    micro_batch_size: options.MicroBatchSize = None,
    gradient_checkpointing: options.Checkpointing = None,
    dry_run: options.DryRun = False,
) -> None:
    """Make a model forget records, and report what is left. Exits with 1 if a check fails.

    Writes the new model to DIR/model, unchanged if nothing leaks. A killed run resumes.
    """
    from unlearn_plugin.artifacts.inputs import load_inputs

    chosen = make_recipe(
        recipe,
        method,
        retain_weight=retain_weight,
        early_stop=early_stop,
        beta=beta,
    )
    settings = Settings(
        learning_rate,
        max_steps,
        batch_size,
        micro_batch_size,
        rank,
        gradient_checkpointing,
        seed,
        all_weights=bool(retrain) if all_weights is None else all_weights,
    )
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
    if inputs.retain and not (chosen.retain_weight or retrain):
        warn("the retain set is measured but not trained on; set --retain-weight to train on it")

    from unlearn_plugin.commands.run import Retraining, plan_run, run_unlearning
    from unlearn_plugin.commands.verify import Measuring
    from unlearn_plugin.lm.memory import Limits
    from unlearn_plugin.lm.passes import WAYS_OUT
    from unlearn_plugin.report import print_summary

    how = Retraining(retrain, epochs) if retrain else chosen
    serving = Serving(base, quantisation, device_map)
    thoroughness, limits = options.thoroughness(all_checks), Limits(memory=memory)
    measuring = Measuring(thoroughness, scope, prompt_format, twin, seed, serving, limits)
    if dry_run:
        plan = plan_run(model, inputs, how, settings, measuring)
        stdout.print(f"Memory plan: {plan}")
        stdout.print("It should fit." if plan.fits else f"It may not fit. {WAYS_OUT}")
        raise typer.Exit(0 if plan.fits else CHECK_FAILED)
    if result := run_unlearning(model, inputs, out, how, settings, measuring):
        report, evaluation = result
        if show_answers:
            _print_answers(evaluation)
        print_summary(report, out)
        raise typer.Exit(report.exit_code)


def _print_answers(evaluation: "Evaluation") -> None:
    for group, title in _GROUPS.items():
        answers = [answer for answer in evaluation.answers if answer.group == group]
        if answers:
            shown = min(len(answers), _ANSWERS_SHOWN)
            stdout.print(f"\n{title} ({shown} of {len(answers)})", style="bold")
        for answer in answers[:_ANSWERS_SHOWN]:
            stdout.print(f"  {_one_line(answer.prompt)}")
            stdout.print(f"    before: {_one_line(answer.before)}")
            stdout.print(f"    after:  {_one_line(answer.after)}")
    stdout.print()


def _one_line(text: str) -> str:
    """A model's output may hold anything, terminal escapes included."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
