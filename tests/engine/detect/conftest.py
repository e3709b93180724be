import pytest

from pri_engine.detect import Scanner


@pytest.fixture(scope="session")
def scanner():
    return Scanner()


@pytest.fixture
def found(scanner):
    """Maps each (attribute, value) in a text to its finding."""

    def find(text, using=scanner):
        (findings,) = using.scan([{"text": text}])
        return {(f.attribute, text[f.start : f.end]): f for f in findings}

    return find
