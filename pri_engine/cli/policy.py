"""pri-engine policy: one subcommand for each thing that a policy's owner does."""

from pri_engine.cli.policy_check import init, run_tests, validate
from pri_engine.cli.policy_diff import diff
from pri_engine.cli.policy_read import compare, show
from pri_engine.console import new_app

app = new_app("Read, start, check, preview and test a policy.")
for _command in (show, compare, init, validate, diff):
    app.command()(_command)
app.command("test")(run_tests)
