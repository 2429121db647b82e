import argparse
import http.client
import json
import os
import subprocess
import sys
import time
from contextlib import closing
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


def test_jupyterlab_opens_at_the_first_lesson_on_loopback_with_a_token(tmp_path):
    command = [sys.executable, "-m", "segtools", tmp_path / "lessons", "--no-browser"]
    variables = {name: str(tmp_path) for name in ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR")}
    with subprocess.Popen(command, env=os.environ | variables, stdin=subprocess.DEVNULL) as server:
        try:
            while not list(tmp_path.glob("jpserver-*.html")):  # written once it is serving
                assert server.poll() is None
                time.sleep(0.2)
            (details,) = (json.loads(path.read_text()) for path in tmp_path.glob("jpserver-*.json"))
            assert details["hostname"] == "127.0.0.1" and len(details["token"]) > 20

            def get(path):
                with closing(http.client.HTTPConnection("127.0.0.1", details["port"])) as client:
                    client.request("GET", path)
                    return client.getresponse()

            lesson = f"{SOURCES[0].stem}.ipynb"
            assert get(f"/api/contents/{lesson}").status == 403
            assert get(f"/api/contents/{lesson}?token={details['token']}").status == 200
            assert get("/").getheader("Location").startswith(f"/lab/tree/{lesson}")
        finally:
            server.terminate()
