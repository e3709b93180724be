"""From requests and a corpus to a case folder. run.py has the steps in order."""
