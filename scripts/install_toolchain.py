"""Installs packages from conda-forge into a new directory. scripts/toolchain runs this.

It runs before the toolchain's Python exists, so it keeps to what Python 3.8 has.
"""

from __future__ import annotations

import asyncio
import shutil
import sys
from pathlib import Path

import rattler

# Disk space for each byte downloaded: while installing, and once the unused parts are removed.
PEAK_RATIO, FINAL_RATIO = 7, 2.5

# Large parts of the packages that chanlab never uses.
UNUSED = """
    */sysroot/usr/lib64/locale */sysroot/usr/lib64/gconv share/doc share/info share/locale share/man
    lib/pkcs11 lib/libclang_rt.* lib/libomp* lib/libarcher* lib/clang/*/lib/*/*.so
    lib/clang/*/lib/*/libclang_rt.[dfghlmnprsx]* lib/clang/*/lib/*/liborc_rt*
""".split()


def remove_unused(prefix: Path) -> None:
    for path in (path for pattern in UNUSED for path in list(prefix.glob(pattern))):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


async def install(prefix: Path, scratch: Path, specs: list[str]) -> None:
    packages = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=scratch / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(package.size or 0 for package in packages) / 1e6
    print(
        f"Downloading {len(packages)} packages from conda-forge: {megabytes:.0f} MB, which take "
        f"about {round(megabytes * FINAL_RATIO, -1):.0f} MB once installed.",
        flush=True,
    )
    free = shutil.disk_usage(scratch).free / 1e6
    if free < megabytes * PEAK_RATIO:
        raise OSError(f"unpacking needs {megabytes * PEAK_RATIO:.0f} MB, and {free:.0f} MB is free")
    cache = scratch / "packages"
    installing = asyncio.ensure_future(
        rattler.install(packages, prefix, cache_dir=cache, show_progress=True)
    )
    # rattler draws its progress bars on a terminal only, so a log gets a line now and then.
    while not sys.stderr.isatty() and (await asyncio.wait([installing], timeout=5))[1]:
        unpacked = len(list(cache.glob("[!.]*/info/index.json")))
        print(f"  {unpacked} of {len(packages)} packages", flush=True)
    await installing
    remove_unused(prefix)


if __name__ == "__main__":
    try:
        asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    except Exception as error:  # rattler has a class for each kind of failure, and no base class
        sys.exit(f"chanlab: {error}")
