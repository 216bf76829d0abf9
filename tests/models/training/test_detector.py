from dataclasses import replace

from labelled_worlds import shop
from worldlink.index.document import Label, LabelledDocument
from worldlink.models.detection.detector import Detector
from worldlink.models.linker import Linker, Observer
from worldlink.models.training.detector import train_detector
from worldlink.models.training.plan import Plan
from worldlink.models.training.scenes import Habits
from worldlink.models.trial import Trial


def test_the_detector_learns_a_few_texts_and_is_read_back(linker, example, tmp_path):
    train_detector(linker.model, [example, shop()], Plan(mentions=100, ranker_steps=150)).save(tmp_path / "detector")
    trained = Linker(replace(linker.model, detector=Detector.load(tmp_path / "detector")), linker.hardware, Observer())
    assert Trial(example).run(trained, "fast", raw_text=True)[1]["raw_f1"] > 80
    assert Detector.load(tmp_path / "absent") is None


def test_a_missing_label_says_little_where_a_name_is_linked_once_on_a_page():
    text = "To Oslo and from Oslo and back"
    once, always = ([LabelledDocument("", text, [Label(at, at + 4, "o") for at in s])] * 30 for s in ([3], [3, 17]))
    assert Habits(once).trust_in_silence("Oslo") == 0
    assert Habits(once).trust_in_silence("and") > 0.5
    assert Habits(always).trust_in_silence("Oslo") == 1
