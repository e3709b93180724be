"""Everything that touches the insides of a TRL or Transformers trainer."""
