"""Two processes against one. Run as a script, this file is one of the two."""

import os
import subprocess
import sys
from pathlib import Path

import torch

from unlearn_plugin.artifacts.inputs import load_inputs
from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm import loading
from unlearn_plugin.training import samples
from unlearn_plugin.training.objectives import objective_for
from unlearn_plugin.training.recipes import Settings, make_recipe
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trainer import unlearn


def change_of_weights(taught, folder):
    """Five records in steps of four, so the sampler pads the last batch with repeats."""
    model, tokenizer = loading.load(taught)
    before = torch.nn.utils.parameters_to_vector(model.parameters()).detach()
    files = {name: folder / f"{name}.jsonl" for name in ("forget", "retain", "scores")}
    task = Task(find_forget_set(load_inputs(**files), Layout(tokenizer)))
    objective = objective_for(model, task, make_recipe("default", "npo"), 0)
    settings = Settings(max_steps=6, batch_size=4, micro_batch_size=2, gradient_checkpointing=True)
    merged, _ = unlearn(model, objective, settings)
    return torch.nn.utils.parameters_to_vector(merged.parameters()).detach() - before


def test_two_processes_give_the_weights_of_one(taught, facts, write_rows, write_scores, tmp_path):
    write_rows(tmp_path / "forget.jsonl", facts[:5])
    write_rows(tmp_path / "retain.jsonl", facts[6:])
    write_scores(tmp_path / "scores.jsonl", facts)
    launch = [sys.executable, "-m", "torch.distributed.run", "--nnodes=1", "--nproc-per-node=2"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    root = str(Path(loading.__file__).parents[2])
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "PYTHONPATH": root}
    arguments = [__file__, taught, tmp_path, str(samples._CHEAP_WORK)]
    subprocess.run([*launch, *arguments], check=True, env=environment, timeout=600)
    two, one = torch.load(tmp_path / "0.pt"), change_of_weights(taught, tmp_path).cpu()
    assert torch.equal(two, torch.load(tmp_path / "1.pt"))
    assert (two - one).norm() / one.norm() < 0.01


if __name__ == "__main__":
    out, samples._CHEAP_WORK = Path(sys.argv[2]), float(sys.argv[3])
    torch.save(change_of_weights(sys.argv[1], out), out / f"{os.environ['RANK']}.pt")
