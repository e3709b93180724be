"""What a model's folder does not say about how it is served. No heavy imports."""

from dataclasses import dataclass
from enum import StrEnum


class Quantisation(StrEnum):
    """The formats of bitsandbytes. "double" quantises the scales too."""

    NF4 = "nf4"
    NF4_DOUBLE = "nf4-double"
    FP4 = "fp4"
    FP4_DOUBLE = "fp4-double"
    INT8 = "int8"


@dataclass(frozen=True)
class Serving:
    base: str | None = None
    """The model under an adapter. None takes the one that the adapter names."""
    quantisation: Quantisation | None = None
    """Applied on loading, to weights that are not stored quantised."""
    device_map: str | None = None
    """With "auto", the layers are shared out over all GPUs. None takes this process's device."""


AS_STORED = Serving()
