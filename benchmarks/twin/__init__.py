"""Unlearned models beside their twin: the same training without the erased people."""
