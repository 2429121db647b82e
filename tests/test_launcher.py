import argparse
from pathlib import Path

import pytest

from segtools.launcher import main
from tools.lessons import SOURCES
from tools.set_address import as_address
from tools.setup_cell import badge


def test_lessons_are_copied_and_work_is_never_overwritten(tmp_path, capsys):
    main([str(tmp_path), "--copy-only"])
    first, second, *_ = copies = sorted(tmp_path.iterdir())
    assert [copy.stem for copy in copies] == [source.stem for source in SOURCES]
    first.write_text("my work")
    second.unlink()
    main([str(tmp_path), "--copy-only", "--solutions"])
    assert first.read_text() == "my work" and second.exists()
    assert len(list(tmp_path.glob("solutions/*.ipynb"))) == len(SOURCES)
    assert f"Kept your {first}" in capsys.readouterr().out


def test_a_folder_that_cannot_be_made(tmp_path, capsys):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit):
        main([str(tmp_path / "file"), "--copy-only"])
    assert "cannot copy" in capsys.readouterr().err


def test_only_an_address_that_colab_can_read_gets_a_badge():
    lesson = Path("notebooks/a.ipynb")
    address = as_address("git@github.com:OWNER/NAME.git")
    assert badge(address, lesson).endswith("/github/OWNER/NAME/blob/main/notebooks/a.ipynb)")
    assert badge("", lesson) == badge("https://example.org/a/b", lesson) == ""


@pytest.mark.parametrize("text", ["OWNER/NAME", "https://me:token@example.org/a", 'https://a.b/"c'])
def test_unusable_addresses_are_refused(text):
    with pytest.raises(argparse.ArgumentTypeError):
        as_address(text)
