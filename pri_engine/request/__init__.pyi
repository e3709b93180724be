from .cases import open_case as open_case
from .register.listing import Register as Register
from .register.steps import search_of as search_of
from .register.workspace import CorpusSource as CorpusSource
from .register.workspace import Workspace as Workspace
from .search.run import select as select
