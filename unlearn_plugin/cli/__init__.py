"""The pri-unlearn command."""

import os
import sys
import warnings

from pri_engine.console import BAD_INPUT, new_app, stderr
from pri_engine.console import run as run_app
from unlearn_plugin.cli.audit import audit
from unlearn_plugin.cli.check import check
from unlearn_plugin.cli.run import run
from unlearn_plugin.cli.verify import verify
from unlearn_plugin.lm.extra import missing_extra

app = new_app("Make a language model forget scored records, and measure what is left.")
for command in (run, verify, audit, check):
    app.command()(command)


def main() -> None:
    # `check` only compares hashes, so it works in the core install.
    if sys.argv[1:2] != ["check"] and (message := missing_extra()):
        stderr.print(f"error: {message}", style="red")
        sys.exit(BAD_INPUT)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # These are about how one library calls another, which a command's user cannot change.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        run_app(app)
