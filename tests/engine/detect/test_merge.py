from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from pri_engine.detect.base import Hit
from pri_engine.detect.merge import Coverage, resolve_overlaps

SPANS = st.tuples(st.integers(0, 30), st.integers(1, 8)).map(lambda s: (s[0], s[0] + s[1]))
HITS = st.builds(
    lambda name, span, confidence: Hit(name, *span, confidence),
    st.sampled_from(["name", "phone", "us_ssn"]),
    SPANS,
    st.sampled_from([0.55, 0.85]),
)


def test_the_surer_hit_wins_and_then_the_longer():
    ssn, phone = Hit("us_ssn", 0, 9, 0.95), Hit("phone", 0, 12, 0.7)
    assert resolve_overlaps([phone, ssn]) == [ssn]
    assert resolve_overlaps([phone, ssn._replace(confidence=0.7)]) == [phone]


@given(st.lists(HITS))
def test_hits_are_dropped_only_for_an_overlap_and_whatever_their_order(hits):
    kept = resolve_overlaps(hits)
    assert kept == resolve_overlaps(reversed(hits))
    assert all(first.end <= second.start for first, second in pairwise(kept))
    for hit in hits:
        assert any(k.start < hit.end and hit.start < k.end and k[3] >= hit[3] for k in kept)


@given(st.lists(SPANS), SPANS)
def test_coverage_agrees_with_looking_at_every_span(spans, asked):
    start, end = asked
    assert Coverage(spans).holds(start, end) == any(a <= start and end <= b for a, b in spans)
    assert Coverage(spans).touches(start, end) == any(a < end and start < b for a, b in spans)
