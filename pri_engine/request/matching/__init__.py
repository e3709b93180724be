"""Whether one record is a person's: surely, perhaps, or not."""
