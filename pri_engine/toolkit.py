"""What `unlearn_plugin` shares with the engine's own commands. Not for other programs."""

from pri_engine.console import BAD_INPUT, CHECK_FAILED, new_app, stderr, stdout, warn
from pri_engine.console import run as run_app
from pri_engine.output import file_sha256, refuse_overwrite, whole_file
from pri_engine.ownership import Owner, owners_of
from pri_engine.policy import PRESETS, Policy
from pri_engine.records.chat import ROLE_ALIASES
from pri_engine.report.page import page_environment
from pri_engine.request.cases import request_of
from pri_engine.scores import IgnoredFinding, PolicyStamp
from pri_engine.stored import read_stored

__all__ = [
    "BAD_INPUT",
    "CHECK_FAILED",
    "PRESETS",
    "ROLE_ALIASES",
    "IgnoredFinding",
    "Owner",
    "Policy",
    "PolicyStamp",
    "file_sha256",
    "new_app",
    "owners_of",
    "page_environment",
    "read_stored",
    "refuse_overwrite",
    "request_of",
    "run_app",
    "stderr",
    "stdout",
    "warn",
    "whole_file",
]
