"""The key of a purged case: it seals files, and hashes values."""

import hashlib
import hmac
import io
import os
import zipfile
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from pri_engine.errors import InputError

_HEADER = b"UnPII sealed copy, version 1\n"
_NONCE_BYTES = 12
_DIGEST_BYTES = 16


class CaseKey:
    def __init__(self, key_file: str | PathLike[str]) -> None:
        self.path = Path(key_file)
        try:
            secret = self.path.read_bytes()
        except OSError as error:
            raise InputError(f"{key_file}: {error.strerror}") from None
        if not secret.strip():
            raise InputError(f"{key_file}: is empty; make a key with `openssl rand -hex 32`")
        # The secret may be a passphrase, so it is stretched. With one salt for all cases, a search
        # hashes each word once, however many cases came before.
        keys = hashlib.scrypt(secret, salt=_HEADER, n=2**15, r=8, p=1, maxmem=2**26, dklen=80)
        self._cipher, self._hashing, self.check = AESGCM(keys[:32]), keys[32:64], keys[64:].hex()

    def require(self, check: str, folder: Path) -> None:
        if not hmac.compare_digest(check, self.check):
            raise InputError(
                f"{self.path}: wrong key; {folder} was purged with another. Every byte counts, "
                "so a copy that an editor has saved with another line end or encoding is wrong too"
            )

    def digest(self, text: str) -> str:
        """HMAC-SHA-256."""
        message = text.encode(errors="surrogatepass")
        return hmac.digest(self._hashing, message, "sha256")[:_DIGEST_BYTES].hex()

    def seal(self, files: Mapping[str, bytes]) -> bytes:
        """A header, a nonce, and a zip archive under AES-256-GCM."""
        archive, nonce = io.BytesIO(), os.urandom(_NONCE_BYTES)
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
            for name, content in files.items():
                writer.writestr(name, content)
        return _HEADER + nonce + self._cipher.encrypt(nonce, archive.getvalue(), _HEADER)

    def unseal(self, path: Path) -> dict[str, bytes]:
        sealed = path.read_bytes().removeprefix(_HEADER)
        try:
            archive = self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], _HEADER)
        except (InvalidTag, ValueError):
            raise InputError(f"{path}: has changed since it was sealed; restore it") from None
        with zipfile.ZipFile(io.BytesIO(archive)) as reader:
            return {name: reader.read(name) for name in reader.namelist()}
