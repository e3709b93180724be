import pytest
from typer.main import get_command

from pri_engine.cli import app

RELEASED = {
    "--ner",
    *(f"--llm-{name}" for name in "url model cache concurrency timeout chunk-chars".split()),
}


@pytest.mark.parametrize("path", ["score", "explain", "select", "evaluate", "policy diff"])
def test_every_command_that_detects_takes_the_same_detector_options(path):
    command = get_command(app)
    for name in path.split():
        command = command.commands[name]
    assert {flag for parameter in command.params for flag in parameter.opts} >= RELEASED
