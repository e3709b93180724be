"""Measures detection against labelled records: by record, and by span in each language."""

from pri_engine.scoring.evaluation.examples import LabelledRecord, read_examples
from pri_engine.scoring.evaluation.figures import Counts, DetectionResult, compare

__all__ = ["Counts", "DetectionResult", "LabelledRecord", "compare", "read_examples"]
