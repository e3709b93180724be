"""The paper's experiment, with controls. Run it with `python -m benchmarks.unlearning`."""
