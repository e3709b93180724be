"""The prompts that are measured, and the values that are looked for in the replies.

Training must never use a measured prompt: it leaves out any in `measured_prompts(inputs)`.
"""

from unlearn_plugin.probes.plan import measured_prompts

__all__ = ["measured_prompts"]
