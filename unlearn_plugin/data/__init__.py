"""Records and their scores, as transcripts and their secrets."""
