"""Every command, flag and signature of the first release is still there, and means the same.

Run as a script on a release, this file prints that release's surface.
"""

import inspect
import json
from enum import EnumType
from pathlib import Path

import pytest
import typer

import pri_engine
import unlearn_plugin
from pri_engine.cli import app as engine_app
from unlearn_plugin.cli import app as plugin_app

RELEASED = Path(__file__).parent / "released/v1/surface.json"


def choices(parameter):
    annotation = parameter.type_descriptor.annotation
    return sorted(annotation) if isinstance(annotation, EnumType) else []


def commands(name, command):
    if hasattr(command, "commands"):
        for word, child in command.commands.items():
            yield from commands(f"{name} {word}", child)
        return
    yield (
        name,
        {
            spelling if spelling.startswith("-") else f"argument {position}": {
                "required": parameter.required,
                "takes_a_value": not getattr(parameter, "is_flag", False),
                "repeats": bool(parameter.multiple or parameter.nargs == -1),
                "choices": choices(parameter),
            }
            for position, parameter in enumerate(command.params)
            for spelling in (*parameter.opts, *parameter.secondary_opts)
        },
    )


def functions():
    for package in (pri_engine, unlearn_plugin):
        for name in package.__all__:
            thing = getattr(package, name)
            if inspect.isclass(thing) and issubclass(thing, Exception):
                continue
            yield name, thing
            for method, function in vars(thing).items():
                if inspect.isfunction(function) and not method.startswith("_"):
                    yield f"{name}.{method}", function


def parameters(function):
    return {
        name: {
            "position": position if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else None,
            "required": parameter.default is parameter.empty,
        }
        for position, (name, parameter) in enumerate(inspect.signature(function).parameters.items())
    }


def surface():
    apps = {"pri-engine": engine_app, "pri-unlearn": plugin_app}
    found = {name: parameters(function) for name, function in functions()}
    for name, app in apps.items():
        found.update(commands(name, typer.main.get_command(app)))
    return found


@pytest.fixture(scope="module")
def today():
    return surface()


@pytest.mark.parametrize("name", json.loads(RELEASED.read_text()))
def test_a_call_that_worked_with_the_release_still_works(name, today):
    released, now = json.loads(RELEASED.read_text())[name], today[name]
    for key, then in released.items():
        assert set(then.get("choices", ())) <= set(now[key].get("choices", ())), key
        assert now[key]["required"] <= then["required"], key
        for fixed in ("position", "takes_a_value", "repeats"):
            assert now[key].get(fixed) == then.get(fixed), key
    assert not [key for key in now.keys() - released.keys() if now[key]["required"]]


if __name__ == "__main__":
    print(json.dumps(surface(), sort_keys=True))
