"""Hashes of the files and model folders that a report speaks of."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from pri_engine import InputError
from pri_engine.records.output import file_sha256
from unlearn_plugin.artifacts.roles import Role

_MODEL_FILES = (".safetensors", ".bin", ".pt", ".pth", ".model", ".json", ".jinja", ".txt")


class Source(NamedTuple):
    """A file or folder, what it is to the run, and its hash when it was read."""

    role: Role
    path: Path
    sha256: str


def source(role: Role, path: Path) -> Source:
    try:
        return Source(role, path.resolve(), sha256_of(role, path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def sha256_of(role: Role, path: Path) -> str:
    """A file's SHA-256. For a folder, the SHA-256 of `sha256sum`'s listing of its files."""
    if path.is_file() or not path.exists():
        return file_sha256(path)
    if not path.is_dir():
        raise InputError(f"{path}: a pipe cannot be hashed or read again later; save it to a file")
    if role.startswith("model_"):
        files = [file for file in path.iterdir() if file.name.endswith(_MODEL_FILES)]
    else:
        files = list(path.rglob("*"))
    names = sorted(file.relative_to(path).as_posix() for file in files if file.is_file())
    listing = "".join(f"{file_sha256(path / name)}  {name}\n" for name in names)
    return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()


def model_source(role: Role, name: str | Path) -> Source:
    folder = model_folder(name)
    if folder is None:
        raise InputError(f"{name}: not found on disk, so the report cannot give its hash")
    return source(role, folder)


def model_folder(name: str | Path) -> Path | None:
    """Where a model lies on this machine. A hub name is looked up in the local cache only."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import try_to_load_from_cache

    for config in ("config.json", "adapter_config.json"):
        cached = try_to_load_from_cache(str(name), config)
        if isinstance(cached, str):
            return Path(cached).parent
    return None
