"""The report: metrics.json and report.html to share, and manifest.json to find the files again.

    report = write_report(out, evaluation, before=model_name, after=out / "model")
    print_summary(report, out)
    raise typer.Exit(report.exit_code)

`write_report` also takes `training`, a flat mapping of value-free settings and figures to show
(method, recipe, steps, seconds), and `checkpoints`, folders left on disk that still hold the
values. `check_output_folder(out, inputs, models)` refuses, before any work, an output folder in
which the report would replace an input.
"""

from unlearn_plugin.report.summary import print_summary
from unlearn_plugin.report.write import check_output_folder, write_report

__all__ = ["check_output_folder", "print_summary", "write_report"]
