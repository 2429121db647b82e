"""With the real model. These are skipped without the `learned` extra."""

import numpy as np
import pytest

from segtools import Stroke, coffee_cup, cut_out, iou, learned_features, rasterize
from segtools.cutout import features as module

pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def cup():
    photo, truth = coffee_cup()
    return photo, truth, learned_features(photo)


def test_a_stroke_on_the_cup_alone_finds_the_saucer_too(cup):
    photo, truth, features = cup
    strokes = [Stroke([(60, 520), (370, 520)], label=1), Stroke([(60, 290), (330, 260)], label=2)]
    assert features.shape == (29, 43, 384)
    assert (
        iou(cut_out(photo, rasterize(strokes, photo.shape), features=features).mask, truth) > 0.93
    )


def test_a_mirror_image_has_mirrored_features(cup):
    photo, _, features = cup
    assert np.allclose(learned_features(photo[:, ::-1])[:, ::-1], features, atol=1e-3)


def test_the_model_may_come_from_a_folder(cup, tmp_path):
    module._load(module.MODEL).save_pretrained(tmp_path)
    assert np.allclose(learned_features(cup[0], model=tmp_path), cup[2], atol=1e-3)


def test_a_thin_gray_image_with_no_data():
    image = np.random.default_rng(0).normal(size=(3, 500))
    image[:, :250] = np.nan
    features = learned_features(image)
    assert np.isnan(features[:, 0]).all() and np.isfinite(features[:, -1]).all()


def test_the_size_is_stated_first_and_a_failed_download_says_what_to_do(monkeypatch, capsys):
    def offline(*arguments, **options):
        assert "88 MB" in capsys.readouterr().out
        assert len(options["revision"]) == 40  # a commit, and not a branch that may move
        raise OSError("no network")

    module._load.cache_clear()
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *names, revision: None)
    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", offline)
    with pytest.raises(OSError, match="into a folder"):
        learned_features(np.eye(20))
