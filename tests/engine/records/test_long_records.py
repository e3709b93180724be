import gc

import pytest

from pri_engine.records.long_records import collector_paused


def test_the_collector_runs_again_after_a_long_record_fails():
    with pytest.raises(ValueError, match="False"), collector_paused(["a" * 20_000]):
        raise ValueError(gc.isenabled())
    assert gc.isenabled()
