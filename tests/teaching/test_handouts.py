import io
import shutil
import subprocess
import sys
import zipfile

import nbformat
import numpy as np
import pytest

from segtools import Polygon, Stroke
from segtools.exercises.checker import hand_in
from segtools.exercises.recording import record, recorded
from segtools.launcher import main
from segtools.teaching.handouts import lean_wheel, package_files
from segtools.teaching.sources import files_named, lesson_sources


def test_the_wheel_runs_alone_and_holds_no_lessons(tmp_path):
    with zipfile.ZipFile(io.BytesIO(lean_wheel()[1])) as wheel:
        assert not [
            n for n in wheel.namelist() if "teaching" in n or n.endswith((".ipynb", ".nbc"))
        ]
        marks = (b"# BEGIN SOLUTION", b"def make_key")
        assert not [n for n in wheel.namelist() if any(mark in wheel.read(n) for mark in marks)]
        wheel.extractall(tmp_path)
    code = "import segtools.widgets, segtools.exercises.walker\n"
    code += "segtools.sample('radar_coast'); print(segtools.__file__)"
    assert str(tmp_path) in subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, text=True
    )


def test_handouts_never_replace_a_file(tmp_path, capsys):
    main(["handouts", str(tmp_path), "--lessons", "1"])
    (handout,) = tmp_path.iterdir()
    nbformat.validate(nbformat.read(handout, 4))
    for lessons, words in [(["0", "1"], "someone's work"), (["99"], "There is no 99")]:
        with pytest.raises(SystemExit):
            main(["handouts", str(tmp_path), "--lessons", *lessons])
        assert words in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [handout]


@pytest.mark.parametrize("source", lesson_sources(), ids=lambda source: source.stem)
def test_all_that_lies_beside_one_of_our_lessons_goes_into_its_handout(source):
    files = files_named(source.read_text("utf-8"), source.parent)
    beside = {p for p in source.parent.rglob("*") if p.is_file() and p.suffix != ".pyc"}
    in_the_wheel = beside & set(package_files().values())
    assert {source.parent / name for name in files} | in_the_wheel == beside - {source}


def test_an_own_lesson_is_checked_and_takes_only_what_it_names(tmp_path, capsys):
    main(["new-lesson", str(lesson := tmp_path / "grains")])
    shutil.copy(lesson / "grains.py", lesson / "backup.py")
    (lesson / "students.csv").write_text("ann")
    main(["check-lesson", str(lesson)])
    assert capsys.readouterr().out.endswith("Students will also get: checks.py, grains.png\n")
    main(["handouts", str(tmp_path), "--lessons", str(lesson)])
    assert "> threshold).mean()" not in (tmp_path / "grains.ipynb").read_text("utf-8")

    text = (lesson / "grains.py").read_text()
    (lesson / "grains.py").write_text(text.replace("= 110", "= 10"))
    for command, words in [("check-lesson", "That covers 100%"), ("new-lesson", "someone's work")]:
        with pytest.raises(SystemExit):
            main([command, str(lesson)])
        assert words in capsys.readouterr().err


def test_a_recorded_answer_comes_back():
    shapes = [Stroke([(1, 2.5)], 4, label=2), Polygon([(0, 0), (0, 5), (5, 5)])]
    assert recorded(record(shapes)) == shapes
    mask, count = recorded(hand_in((np.eye(300, dtype=bool), np.int32(7))).record)
    assert mask.dtype == bool and np.array_equal(mask, np.eye(300)) and count == 7
    assert record(object()) == record(np.random.default_rng(0).random((500, 500))) == ""
    assert hand_in(print).status == "wrong" and hand_in(...).status == "not attempted"
