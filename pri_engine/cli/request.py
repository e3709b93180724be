"""pri-engine request: what the desk does, one step at a time."""

from pri_engine.cli.request_review import decide, review, undo
from pri_engine.cli.request_steps import close, extend, intake, mask, register, reply, search, show
from pri_engine.console import new_app

app = new_app("List, enter, review and answer the requests in a desk's folder.")
for _command in (register, intake, search, show, review, decide, undo, mask, reply, extend, close):
    app.command()(_command)
