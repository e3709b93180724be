import gc

import pytest

from pri_engine.records.collector import collector_paused


def test_the_collector_runs_again_after_a_scan_fails():
    with pytest.raises(ValueError, match="False"), collector_paused():
        raise ValueError(gc.isenabled())
    assert gc.isenabled()
