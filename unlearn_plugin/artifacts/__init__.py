"""The files that a run reads and writes: inputs, run folders, manifests and hashes."""
