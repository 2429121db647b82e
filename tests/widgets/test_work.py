"""A student's work as a file, as code, and as what comes back when a cell runs again."""

import io
import json
import pickle
import secrets
import shutil
import sys
import zipfile
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tifffile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from segtools import Polygon, Rectangle, Stroke, rasterize, sample, save_mask
from segtools.widgets import DrawingExplorer, ThresholdExplorer, WalkerExplorer, work
from segtools.widgets.machinery import lesson, memory, places, view

COINS = sample("coins")[:60, :80]
SHAPES = (
    Rectangle(np.int64(1), 2, 9, 9),
    Polygon([(20, 5), (40, 9), (30, 30)], 2),
    Stroke([(50, 50.5)], 2, 3),
)
BOX = {"type": "draw", "gesture": "rectangle", "points": [[3, 3], [8, 8]], "label": 1}


def jpeg(pixels, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", **options)
    return file.getvalue()


def sent(explorer):
    """The text that the browser has, which follows its stamp."""
    return zlib.decompress(explorer.widget.description_0[16:])


def state(explorer):
    return explorer.image.tolist(), explorer.shapes, explorer.settings, explorer.picked


def test_a_work_file_holds_everything_but_the_photos_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x010F], exif[0x8825] = "SecretCamera", {2: (48.0, 51.0, 0.0)}
    explorer = WalkerExplorer(jpeg(COINS, exif=exif), SHAPES, beta=3.5)
    explorer.picked = (12, 13)
    explorer.save_work(tmp_path / "mine.segtools")
    with zipfile.ZipFile(tmp_path / "mine.segtools") as archive:
        assert archive.namelist() == ["work.json", "image.npy"]
        assert not any(b"Secret" in archive.read(name) for name in archive.namelist())
    later = WalkerExplorer(COINS[:9])
    later.load_work(tmp_path / "mine.segtools")
    assert state(later) == state(explorer)
    later.undo()
    assert len(later.image) == 9 and later.settings != explorer.settings


def altered(contents, **members):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(contents)) as old, zipfile.ZipFile(file, "w") as new:
        facts = json.loads(old.read("work.json")) | members.get("facts", {})
        new.writestr("work.json", json.dumps(facts))
        new.writestr("image.npy", members.get("image", old.read("image.npy")))
    return file.getvalue()


def test_bad_work_files_are_refused_and_cost_nothing(monkeypatch):
    explorer = DrawingExplorer(COINS, SHAPES)
    before, (_, good) = state(explorer), explorer.download("work")
    objects = io.BytesIO()
    np.save(objects, np.array([print], object))
    cases = [
        ("damaged", b""),
        ("damaged", good[:-30]),
        ("press Upload", jpeg(COINS)),
        ("damaged", altered(good, image=objects.getvalue())),
        ("damaged", altered(good, image=pickle.dumps(COINS))),
        ("damaged", altered(good, facts={"shapes": [{"kind": "Stroke", "points": "x"}]})),
        (
            "damaged",
            altered(good, facts={"shapes": [{"kind": "Pixels", "shape": [60, 80], "packed": ""}]}),
        ),
        ("newer segtools", altered(good, facts={"version": 2})),
        ("belongs in a ThresholdExplorer", ThresholdExplorer(COINS).download("work")[1]),
    ]
    for cause, contents in cases:
        with pytest.raises(ValueError, match=cause):
            explorer.load_work(contents)
    monkeypatch.setattr(work, "MAX_BYTES", COINS.size)
    with pytest.raises(ValueError, match="too large"):
        explorer.load_work(good)
    assert state(explorer) == before and not explorer.past


@given(st.integers(0, 2**32))
def test_a_changed_byte_is_refused_or_harmless(seed):
    explorer, rng = DrawingExplorer(COINS[:5, :12], SHAPES[0]), np.random.default_rng(seed)
    before, contents = state(explorer), bytearray(explorer.download("work")[1])
    for place in rng.integers(len(contents), size=10):
        spoiled = contents.copy()
        spoiled[place] ^= 1 << rng.integers(8)
        try:
            explorer.load_work(bytes(spoiled))
        except ValueError as refusal:
            assert "damaged" in str(refusal) or "too large" in str(refusal)
        assert state(explorer) == before


def test_seeds_go_back_in_and_any_drawing_copies_as_code():
    seeds = np.random.default_rng(0).integers(0, 4, COINS.shape)
    for shapes in [(), SHAPES, seeds, [seeds > 2, SHAPES[1]]]:
        explorer, names = DrawingExplorer(COINS, shapes), {}
        exec(explorer.code, names)
        np.testing.assert_array_equal(rasterize(names["drawn"], COINS.shape), explorer.seeds)
    np.testing.assert_array_equal(DrawingExplorer(COINS, seeds).seeds, seeds)
    with pytest.raises(ValueError, match="seeds have shape"):
        DrawingExplorer(COINS, seeds[1:])


def test_thin_seeds_survive_the_working_size():
    seeds = np.zeros((1500, 2000), np.uint8)
    seeds[700], seeds[:600, 3] = 1, 2
    drawing = DrawingExplorer(seeds, seeds).working_drawing
    assert (drawing == 1).any(axis=0).all() and (drawing == 2).any()


@pytest.fixture
def run_cell(tmp_path, monkeypatch):
    """Show an explorer as a cell of a notebook in `tmp_path` would."""
    monkeypatch.setattr(places, "FOLDER", tmp_path / "work")
    monkeypatch.delenv("SEGTOOLS_REMEMBER", raising=False)
    monkeypatch.delenv("SEGTOOLS_NOTEBOOK", raising=False)

    def restart():
        monkeypatch.setattr(memory, "_written_here", {})
        monkeypatch.setattr(view, "_views_by_output", {})
        monkeypatch.setattr(view, "lesson", lesson.Lesson())

    def run(*arguments, image=COINS, cell="a", code="", notebook="01.ipynb", **options):
        request = {"content": {"code": code}, "metadata": {"cellId": cell}}
        request["header"] = {"msg_id": secrets.token_hex()}
        monkeypatch.setattr(places, "get_ipython", lambda: SimpleNamespace(parent_header=request))
        monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / notebook))
        explorer = ThresholdExplorer(image, *arguments, **options)
        assert explorer.widget
        return explorer

    restart()
    run.restart = restart
    return run


def work_on(explorer):
    upload = {"type": "upload", "name": "mine.jpg", "contents": jpeg(255 - COINS)}
    keep = {"type": "set", "name": "keep", "value": "darker"}
    explorer.view.respond([upload, BOX, keep, {"type": "set", "name": "threshold", "value": 77}])
    return state(explorer)


def test_work_comes_back_to_its_own_cell_and_image_only(run_cell, monkeypatch):
    fresh, done = state(run_cell()), work_on(run_cell())
    assert state(run_cell(cell="b")) == fresh != done
    assert run_cell(image=COINS[1:]).shapes == ()
    assert state(run_cell()) == done
    monkeypatch.setenv("SEGTOOLS_REMEMBER", "0")
    assert state(run_cell()) == fresh


def test_an_edited_argument_wins_and_the_rest_stays(run_cell):
    image, shapes, *_ = work_on(run_cell(threshold=50))
    explorer = run_cell(threshold=60)
    assert state(explorer)[:3] == (image, shapes, {"threshold": 60, "keep": "darker"})
    assert run_cell(threshold=50).threshold == 50  # and so does an edit back
    explorer = run_cell(SHAPES[0], threshold=50)
    assert explorer.shapes == SHAPES[:1] and explorer.image.tolist() == image
    explorer.undo()
    assert explorer.shapes == shapes


def test_changes_made_by_code_are_left_to_the_code(run_cell, tmp_path):
    run_cell().shapes = SHAPES[0]
    assert run_cell().shapes == () and not list(tmp_path.iterdir())


def test_only_the_photos_that_undo_can_reach_are_kept(run_cell, tmp_path):
    for _ in range(4):
        work_on(run_cell())
    assert len(list(tmp_path.glob("work/*.zip"))) == 2


@given(st.lists(st.sampled_from(["draw", "draw", "undo", "redo", "clear", "reset", "upload"])))
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_a_restart_after_each_gesture_changes_nothing(run_cell, gestures):
    cell, running = secrets.token_hex(), ThresholdExplorer(COINS, SHAPES[0])
    assert running.widget
    running.view._memory = None
    for number, kind in enumerate([*gestures[:8], "undo", "undo", "redo"]):
        event = BOX | {"type": kind, "points": [[3, 3], [8, 8 + number]]}
        event |= {"name": "mine.jpg", "contents": jpeg(COINS[number:])}
        run_cell(SHAPES[0], cell=cell).view.respond([event])
        running.view.respond([event])
        run_cell.restart()
        assert state(run_cell(SHAPES[0], cell=cell)) == state(running)


def test_a_copy_starts_from_the_original_and_leaves_it_alone(run_cell, tmp_path):
    for name in ("01.ipynb", "other.ipynb"):
        (tmp_path / name).touch()
    fresh, done = state(run_cell()), work_on(run_cell())
    assert state(run_cell(notebook="other.ipynb")) == fresh
    copy = run_cell(notebook="01-Copy1.ipynb")
    assert state(copy) == done
    for _ in range(3):
        copy.view.respond([{"type": "upload", "name": "new.jpg", "contents": jpeg(COINS[9:])}])
    copy.view.respond([{"type": "reset"}])
    run_cell.restart()
    assert state(run_cell()) == done
    assert state(run_cell(notebook="01-Copy1.ipynb")) == fresh


def test_two_kernels_lose_neither_photo(run_cell, tmp_path, monkeypatch):
    first, written_by_first = run_cell(), memory._written_here
    run_cell.restart()
    second, written_by_second = run_cell(), memory._written_here
    monkeypatch.setattr(memory, "_written_here", written_by_first)
    done = work_on(first)
    monkeypatch.setattr(memory, "_written_here", written_by_second)
    second.view.respond([{"type": "upload", "name": "new.jpg", "contents": jpeg(COINS[9:])}])
    (aside,) = tmp_path.glob("*.segtools")
    assert aside.name.encode() in sent(second)
    monkeypatch.setattr(memory, "_written_here", written_by_first)
    assert state(run_cell()) == done
    run_cell.restart()
    later = run_cell()
    assert state(later) == state(second)
    later.load_work(aside)
    assert state(later) == done


def test_vs_code_may_number_the_cells_anew(run_cell):
    def run(number, code):
        return run_cell(cell=f"vscode-notebook-cell:/my%20work/01.ipynb#W{number}s", code=code)

    code = "mine = ThresholdExplorer(coins, threshold=50)\nmine"
    fresh, done = state(run(0, "ThresholdExplorer(coins)")), work_on(run(1, code))
    run_cell.restart()
    assert state(run(1, "ThresholdExplorer(coins)")) == fresh
    assert state(run(2, code)) == done
    assert state(run(2, code.replace("50", "60"))) == done


def test_one_file_holds_a_lesson_and_finds_each_explorer(run_cell, tmp_path, monkeypatch):
    monkeypatch.setenv("SEGTOOLS_NOTEBOOK", "00_pixels")
    one, two, three = (run_cell(cell=cell) for cell in "abc")
    work_on(two)
    three.view.respond([BOX])
    name, contents = one.view.respond([{"type": "download", "name": "work"}])
    assert name == "00_pixels-work.segtools"
    shutil.rmtree(tmp_path / "work")
    run_cell.restart()
    later = [run_cell(cell=cell) for cell in "ab"]
    later[0].view.respond([{"type": "load", "name": name, "contents": contents}])
    later.append(run_cell(cell="c"))  # its cell runs after the file is loaded
    assert list(map(state, later)) == list(map(state, [one, two, three]))
    run_cell.restart()
    assert [state(run_cell(cell=cell)) for cell in "bc"] == [state(two), state(three)]

    run_cell.restart()
    monkeypatch.setenv("SEGTOOLS_NOTEBOOK", "01_color")
    stranger = run_cell(image=COINS[1:], cell="b")
    stranger.view.respond([{"type": "load", "name": name, "contents": contents}])
    assert b"explorers of 00_pixels" in sent(stranger) and not stranger.past


def test_an_upload_stays_out_of_the_still_picture(run_cell):
    def picture(photo):
        run_cell().view.respond([{"type": "upload", "name": "me.jpg", "contents": jpeg(photo)}])
        return run_cell()._repr_mimebundle_()[0]["image/png"]

    assert picture(COINS) == picture(255 - COINS)
    assert b"stays out of the saved notebook" in sent(run_cell())


def test_a_download_keeps_the_files_scale_through_a_restart_and_a_work_file(run_cell, tmp_path):
    path = tmp_path / "cells.tif"
    tifffile.imwrite(path, COINS, imagej=True, resolution=(4, 2), metadata={"unit": "um"})
    run_cell().view.respond([{"type": "upload", "name": path.name, "contents": path.read_bytes()}])
    run_cell.restart()
    recalled, loaded = run_cell(), ThresholdExplorer(COINS[1:])
    loaded.load_work(recalled.download("work")[1])
    for explorer in (ThresholdExplorer(path), recalled, loaded):
        save_mask(tmp_path / "mask.tif", explorer.mask, like=path)
        assert explorer.download() == ("cells-mask.tif", (tmp_path / "mask.tif").read_bytes())


def test_work_that_the_last_release_remembered_comes_back(run_cell, tmp_path):
    shutil.copytree(Path(__file__).parent / "earlier_work" / "remembered", tmp_path / "work")
    explorer = run_cell()
    assert explorer.image.tolist() == COINS[:20, :30].tolist()
    assert explorer.threshold == 77 and len(explorer.shapes) == 3
    explorer.view.respond([{"type": "undo"}])
    run_cell.restart()
    assert run_cell().shapes == explorer.shapes and len(explorer.shapes) == 2


@pytest.mark.parametrize("kind", ["json", "zip"])
def test_damaged_memory_gives_the_example(run_cell, tmp_path, kind):
    fresh = state(run_cell())
    work_on(run_cell())
    run_cell.restart()
    (path,) = tmp_path.glob(f"work/*.{kind}")
    path.write_bytes(path.read_bytes()[:50])
    explorer = run_cell()
    assert state(explorer) == fresh
    assert work_on(explorer) == state(run_cell())


def test_a_folder_that_cannot_be_written_is_reported(run_cell, tmp_path):
    (tmp_path / "work").touch()
    explorer = run_cell()
    explorer.view.respond([BOX])
    assert b"Press Save work" in sent(explorer) and len(explorer.shapes) == 1


def test_a_cell_that_was_stopped_runs_again(run_cell, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    done = work_on(run_cell())
    with monkeypatch.context() as patch:
        patch.setattr(ThresholdExplorer, "solve", stop)
        with pytest.raises(KeyboardInterrupt):
            run_cell()
    assert state(run_cell()) == done


def test_in_colab_the_explorer_says_to_save_work(run_cell, monkeypatch):
    monkeypatch.setitem(sys.modules, "google.colab", object())
    assert b"Colab wipes its disk" in sent(run_cell())
