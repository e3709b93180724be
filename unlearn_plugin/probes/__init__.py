"""The prompts that are measured, and the values that are looked for in the replies."""
