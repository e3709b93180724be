"""Each language's words, as data: one folder for each."""
