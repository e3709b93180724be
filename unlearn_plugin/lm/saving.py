"""Writes a model's folder so that it can take the place of the one that it came from."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from peft import PeftModel
from transformers import PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import cached_file

from unlearn_plugin.lm.parts import is_multimodal

_PROCESSOR_FILES = (
    "processor_config.json",
    "preprocessor_config.json",
    "video_preprocessor_config.json",
    "audio_tokenizer_config.json",
    "chat_template.json",
)


def save(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, folder: Path, sources: Sequence[str]
) -> None:
    """A processor's files are copied from the first source that has them.

    Loading it to save it again would need image and audio libraries.
    """
    save_weights(model, folder)
    tokenizer.save_pretrained(folder)
    for name in _PROCESSOR_FILES if is_multimodal(model.config) else ():
        files = (
            cached_file(source, name, _raise_exceptions_for_missing_entries=False)
            for source in sources
        )
        if file := next(filter(None, files), None):
            shutil.copyfile(file, folder / name)


def save_weights(model: PreTrainedModel, folder: Path) -> None:
    """Of adapters, the active one alone. A DPOTrainer keeps a copy from before unlearning."""
    if not isinstance(model, PeftModel):
        model.save_pretrained(folder)
        return
    model.save_pretrained(folder, selected_adapters=[model.active_adapter])
    if (own := folder / model.active_adapter).is_dir():  # where PEFT puts any but "default"
        for file in own.iterdir():
            file.rename(folder / file.name)
        own.rmdir()
