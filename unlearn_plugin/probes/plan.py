from unlearn_plugin.inputs import Inputs


def measured_prompts(inputs: Inputs) -> set[str]:
    """The text of every rephrased prompt that is measured, built-in or given."""
    return {record.prompt_text for record in inputs.rephrasings}
