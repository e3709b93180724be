"""The arguments of the trainers that the command makes for itself."""

from pathlib import Path

import torch
from transformers import PreTrainedModel, TrainingArguments

from unlearn_plugin.lm.processes import process_state


def quiet_arguments(
    model: PreTrainedModel, folder: str | Path, **more: object
) -> TrainingArguments:
    """Trains the model where it lies and in its precision. Logs nothing, and saves when asked."""
    arguments = TrainingArguments(
        output_dir=str(folder),
        bf16=model.dtype == torch.bfloat16,
        use_cpu=model.device.type == "cpu",
        ddp_find_unused_parameters=False if process_state().num_processes > 1 else None,
        save_strategy="no",
        save_total_limit=2,
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
        **more,
    )
    # A Trainer that sees several GPUs would copy the model to each, in threads of one process.
    arguments._n_gpu = min(arguments.n_gpu, 1)
    return arguments
