"""Writing a set of files, as a new folder or as an archive."""

import io
import tarfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from chanlab.system.errors import ChanlabError


def _mode(content: bytes) -> int:
    return 0o755 if content.startswith(b"#!") else 0o644


def zipped(contents: Mapping[str, bytes]) -> bytes:
    """The same files always give the same bytes, and scripts stay executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(contents.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100000 | _mode(content)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(contents: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in sorted(contents.items()):
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), _mode(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def write_new(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Writes all of the files or none, and never over one that exists."""
    written: list[Path] = []
    try:
        for name, content in contents.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                written.append(path)
                file.write(content)
            path.chmod(_mode(content))
    except BaseException:
        for path in written:
            path.unlink()
        raise


def pack(out: Path, contents: Mapping[str, bytes], wrapped: bool = True) -> None:
    """Makes the folder `out`. If that ends in .zip, makes an archive, which unpacks to one folder
    if it is `wrapped`."""
    is_zip = out.suffix.lower() == ".zip"
    if out.exists() and (is_zip or not out.is_dir() or any(p.is_file() for p in out.rglob("*"))):
        raise ChanlabError(f"{out} exists, and was left as it is. Remove it, or name another.")
    if is_zip:
        inside = {f"{out.stem}/{name}": content for name, content in contents.items()}
        write_new(out.parent, {out.name: zipped(inside if wrapped else contents)})
    else:
        write_new(out, contents)
