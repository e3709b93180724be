"""The answer to a request, by its law and in the person's language."""
