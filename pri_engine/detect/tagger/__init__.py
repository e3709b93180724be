"""The learned model, for the attributes that have no format. docs/model-card.md describes it."""
