"""Measures detection against labelled records: by record, and by span in each language."""

from pri_engine.scoring.evaluation.examples import Example, read_examples
from pri_engine.scoring.evaluation.figures import Counts, Evaluation, compare

__all__ = ["Counts", "Evaluation", "Example", "compare", "read_examples"]
