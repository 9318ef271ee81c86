"""Output that pages show must be what chanlab really prints. shown_output.py has the markers."""

from pathlib import Path

import pytest
from shown_output import GAP, MARKER, PAGES, Scratch, blocks, matches
from update_docs import rewritten

from chanlab.system.kit import KIT


@pytest.fixture(scope="module")
def scratch(tmp_path_factory: pytest.TempPathFactory) -> Scratch:
    return Scratch.copied_to(tmp_path_factory.mktemp("course"))


@pytest.mark.parametrize(
    ("page", "index"),
    [
        pytest.param(page, index, id=f"{page.relative_to(KIT)}-{index + 1}")
        for page in PAGES
        for index in range(len(blocks(page)))
    ],
)
def test_shown_output_is_real(page: Path, index: int, scratch: Scratch) -> None:
    block = blocks(page)[index]
    shown, real = block["text"].splitlines(), scratch.real_output(block)
    if not matches(shown, real):
        advice = f"`make docs PAGES={page.relative_to(KIT)}` brings the block up to date."
        report = [f"{page} shows:", *shown, "", f"`{block['commands']}` prints:", *real, "", advice]
        pytest.fail("\n".join(report), pytrace=False)


def test_every_marker_is_understood() -> None:
    markers = {page: len(MARKER.findall(page.read_text(encoding="utf-8"))) for page in PAGES}
    assert any(markers.values())
    assert [page for page, count in markers.items() if count != len(blocks(page))] == []


REAL = [
    "race: found in schedule 1,204",
    "",
    "Read of total by goroutine 2:",
    "  add()",
    "Previous write by goroutine 3:",
    "See it again: chanlab replay races/1:one:abc",
]


@pytest.mark.parametrize(
    ("shown", "right"),
    [
        (REAL, True),
        ([GAP, *REAL[2:4], GAP], True),
        (["race: found in schedule 7", GAP, "See it again: chanlab replay races/1:one:xyz"], True),
        (["leak: found in schedule 1,204", GAP], False),
        ([GAP, "Read of total by goroutine 3:", GAP], False),
        ([GAP, REAL[2], REAL[4], GAP], False),
        ([GAP, REAL[4], GAP, REAL[2], GAP], False),
        ([GAP, "Read of total", GAP], False),
        (REAL[1:], False),
        (REAL[:-1], False),
        ([GAP], False),
    ],
)
def test_only_gaps_tokens_and_counts_may_differ(shown: list[str], right: bool) -> None:
    assert matches(shown, REAL) == right


def test_a_rewrite_keeps_the_excerpts() -> None:
    stale = [GAP, "Read of `total` in goroutine 4:", "Earlier write by goroutine 3:", GAP]
    assert rewritten(stale, REAL) == [GAP, *REAL[2:5], GAP]
    assert rewritten(["race: in schedule 9", GAP, "See it: chanlab replay x"], REAL) == [
        REAL[0],
        GAP,
        REAL[-1],
    ]
    assert rewritten([], REAL) == REAL


def test_a_rewrite_does_not_guess() -> None:
    with pytest.raises(LookupError, match="edit the block yourself"):
        rewritten([GAP, "fatal error: all goroutines are asleep - deadlock!", GAP], REAL)
