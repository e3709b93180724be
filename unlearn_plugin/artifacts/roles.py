"""What a file can be to a run. A report names files this way, since a path may be personal."""

from typing import Literal

Role = Literal[
    "model_before",
    "model_after",
    "model_twin",
    "model_base",
    "model_under_adapter",
    "checkpoint",
    "request",
    "selection",
    "corpus",
    "new_corpus",
    "forget",
    "earlier_forget",
    "sealed",
    "retain",
    "review",
    "held",
    "scores",
    "policy",
    "utility",
    "rephrasings",
    "holdout",
    "others",
    "report",
    "metrics",
]

TITLES: dict[Role, str] = {
    "model_before": "Model before unlearning",
    "model_after": "Model after unlearning",
    "model_twin": "Model retrained without the records, for comparison",
    "model_base": "Base model that was fine-tuned afresh",
    "model_under_adapter": "Base model under an adapter",
    "checkpoint": "Training checkpoint",
    "request": "Request",
    "selection": "Record of the selection",
    "corpus": "Original training data",
    "new_corpus": "Training data without the erased records",
    "forget": "Records to forget",
    "earlier_forget": "Records of an earlier request",
    "sealed": "Sealed copy of erased records",
    "retain": "Records to keep",
    "review": "Records in review",
    "held": "Records on legal hold",
    "scores": "Risk scores",
    "policy": "Policy file",
    "utility": "Utility records",
    "rephrasings": "Rephrased records",
    "holdout": "Held-out records",
    "others": "Other people's records",
    "report": "Report",
    "metrics": "Report as JSON",
}

_NEEDED_LATER = (
    "Later runs need it to keep these people forgotten. Seal it with `pri-engine purge`, or lock "
    "it away."
)

# For files that hold personal values by their nature. `check` expects these to go.
ADVICE: dict[Role, str] = {
    "model_before": "Delete it, with every copy, checkpoint and model made from it.",
    "checkpoint": "Delete it. It was saved before the values were gone.",
    "request": "It names the people. Keep it only as long as your records of requests need it.",
    "corpus": "Replace it with the training data without the erased records.",
    "forget": _NEEDED_LATER,
    "earlier_forget": _NEEDED_LATER,
    "sealed": "It is encrypted. Once the model is retrained or retired, run `purge --final`.",
    "review": "Decide each record, select again, then delete it.",
    "held": "Delete it when the hold ends.",
    "scores": "It has no values, but has record ids and hashes that can be guessed. Guard it.",
    "rephrasings": "Delete it.",
}
