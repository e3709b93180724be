"""pri-engine request: what the desk does, one step at a time."""

from pri_engine.cli.request_copy import copy, mask, release, withhold
from pri_engine.cli.request_reply import close, extend, purge, reply, withdraw
from pri_engine.cli.request_review import decide, review, undo
from pri_engine.cli.request_steps import batch, intake, register, search, show
from pri_engine.console import new_app

app = new_app("List, enter, review and answer the requests in a desk's folder.")
for _command in (
    *(register, intake, search, batch, show, review, decide, undo),
    *(copy, release, withhold, mask, reply, extend, close, withdraw, purge),
):
    app.command()(_command)
