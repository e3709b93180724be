import numpy as np
import pytest

from pri_engine.detect.passage import Passage
from pri_engine.detect.tagger.features import LABELS, read_tokens
from pri_engine.detect.tagger.network import Network
from tools.tagger.examples import parse_case
from tools.tagger.pruning import prune
from tools.tagger.word_vectors import Known

torch = pytest.importorskip("torch")

CASES = [
    parse_case("Ask [[name:Maya Okafor]]. She has [[health:asthma]]."),
    parse_case("Nom : [[name:Kowalski]]"),
    parse_case("我叫[[name:王建国]]，今年[[age:34]]岁。"),
]
KEYS = {
    "latin": ["ask", "maya", "asthma"],
    "chinese": ["王", "今年"],
    "pieces": ["Kowal", "ko", "#wal", "#ski", "Maya", "国"],
}


def test_the_exported_network_answers_as_the_trained_one_does(tmp_path):
    from tools.tagger.encoding import TrainingSet
    from tools.tagger.training import Training

    rng = np.random.default_rng(0)
    known = {
        table: Known(keys, rng.normal(size=(len(keys), 16)).astype(np.float16))
        for table, keys in KEYS.items()
    }
    data = TrainingSet([(case, 200) for case in CASES * 15], known)
    training = Training(data, known, epochs=1, seed=0)
    training.run_epoch(0)
    training.model.layers[1].bias.data[7] = -100  # a unit that never fires
    training.export(tmp_path / "weights.npz")

    prune(tmp_path / "weights.npz", CASES)
    network = Network(tmp_path / "weights.npz")
    assert 7 not in network.live_units[1]
    runs = [read_tokens(Passage(case.fields["text"]), network.are_words) for case in CASES]
    trained = training.model.eval()(data.batch(np.arange(len(CASES)))).detach().numpy()
    assert network.logits(runs) == pytest.approx(trained, abs=0.25)
    assert (trained[0, 0] - trained[0, 1 : len(LABELS)]).min() > 1, "It has learned nothing."
