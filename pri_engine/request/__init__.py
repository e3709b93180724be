"""From an erasure request and a corpus to the records to forget."""

from pri_engine.request.cases import load_case
from pri_engine.request.folder import select
from pri_engine.request.load import load_request

__all__ = ["load_case", "load_request", "select"]
