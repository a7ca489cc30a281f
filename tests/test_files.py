"""The writer leaves either the whole new content or everything as it was."""

import errno
import os
import stat
import sys
from pathlib import Path

import pytest

from core.files import FileKind, opening_of, write_together, written_whole
from core.notices import InputError
from tests.support.folders import contents_of

NOTE = FileKind("note", (".md",), lambda path: opening_of(path).startswith(b"note"))
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and named pipes")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old.md").write_bytes(b"note 1")
    Path("theirs.md").write_bytes(b"a thesis")


@pytest.mark.parametrize("name", ["old.md", "new.md"])
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt(), MemoryError()])
def test_a_write_that_fails_halfway_changes_nothing(name, fault):
    def pieces():
        yield b"note 2" * 10_000
        raise fault

    before = contents_of(".")
    with pytest.raises(type(fault)), written_whole(Path(name)) as file:
        file.writelines(pieces())
    assert contents_of(".") == before


@pytest.mark.parametrize("failing", range(4))
@pytest.mark.parametrize("has_moved", [False, True])
def test_files_written_together_are_put_back_whichever_rename_is_interrupted(failing, has_moved, monkeypatch):
    replace, calls = Path.replace, iter(range(100))

    def interrupted(source, target):
        is_failing = next(calls) == failing
        if has_moved or not is_failing:
            replace(source, target)
        if is_failing:
            raise KeyboardInterrupt

    before = contents_of(".")
    files = {Path("a/b/new.md"): b"1", Path("old.md"): b"2", Path("last.md"): b"3"}
    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_together(files)
    assert contents_of(".") == before
    write_together(files)
    assert contents_of(".") == before | files | {Path("a"): None, Path("a/b"): None}


@pytest.mark.parametrize("name", ["old.md", "empty.md", "new.MD", "no-ending", "run-0.5", "n" * 250])
def test_a_new_an_empty_or_an_earlier_file_is_written(name):
    Path("empty.md").touch()
    before = contents_of(".")
    NOTE.write(Path(name), [b"note", b" 2"], {})
    assert contents_of(".") == before | {Path(name): b"note 2"}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("theirs.md", "is no note of Foldwise's"),
        ("new.HTML", "Call it `new.md`"),
        (".", "is a folder"),
        ("absent/new.md", "folder does not exist"),
        ("old.md/new.md", "cannot be written"),
        ("n" * 300, "cannot be written"),
        *((name, "no name for a file") for name in ("", "new/", "a\0b", None, 1)),
    ],
)
def test_a_bad_path_is_refused_by_the_check(name, words):
    before = contents_of(".")
    with pytest.raises(InputError, match=words):
        NOTE.check(NOTE.path_of(name), {})
    assert contents_of(".") == before


@posix
@pytest.mark.parametrize("name", ["old.md", "sub/../old.md", "soft.md", "hard.md", "here/old.md"])
def test_an_input_is_known_under_every_name(name):
    Path("sub").mkdir()
    Path("soft.md").symlink_to("old.md")
    Path("hard.md").hardlink_to("old.md")
    Path("here").symlink_to(".")
    with pytest.raises(InputError, match="is the source, which the note would overwrite"):
        NOTE.write(Path(name), [b"note 2"], {Path("absent"): "nothing", Path("old.md").resolve(): "the source"})
    assert Path("old.md").read_bytes() == b"note 1"


@posix
def test_links_and_permissions_are_kept():
    Path("old.md").chmod(0o600)
    Path("link.md").symlink_to("old.md")
    for name in ("link.md", "new.md"):
        NOTE.write(Path(name), [b"note 2"], {})
    assert Path("link.md").is_symlink() and Path("old.md").read_bytes() == b"note 2"
    assert stat.S_IMODE(os.stat("old.md").st_mode) == 0o600
    assert os.stat("new.md").st_mode == os.stat("theirs.md").st_mode


def test_a_read_only_file_is_refused(monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # no mode would hold back root
    with pytest.raises(InputError, match="read-only"):
        NOTE.check(Path("old.md"), {})


@posix
def test_a_pipe_is_written_and_not_replaced():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        NOTE.write(Path("pipe"), [b"note 2"], {})
        assert reader.read() == b"note 2" and Path("pipe").is_fifo()
