"""A strict YAML reader for files that people edit by hand, driven by a pydantic model's types."""

from pri_engine.yamlfile.document import YamlFile, load_yaml_model, read_document
from pri_engine.yamlfile.problems import FileProblems, KeyPath, Place, Problem, did_you_mean

__all__ = [
    "FileProblems",
    "KeyPath",
    "Place",
    "Problem",
    "YamlFile",
    "did_you_mean",
    "load_yaml_model",
    "read_document",
]
