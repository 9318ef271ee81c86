import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chanlab.search import tokens
from chanlab.system.errors import ChanlabError

numbers = st.lists(st.integers(0, 2**32 - 1), min_size=3, max_size=30).map(tuple)
examples = st.builds(
    tokens.Token,
    target=st.just("pubsub/3"),
    test=st.from_regex(r"[a-z_]{1,9}", fullmatch=True),
    fingerprint=st.binary(min_size=4, max_size=4).map(bytes.hex),
    sanitizer=st.sampled_from(["tsan", "asan"]),
    plan=numbers,
    search=st.just(()),
)


@settings(derandomize=True, database=None, deadline=None)
@given(examples)
def test_a_token_survives_being_written_and_read(token):
    assert tokens.parse(f" {token}\n") == token


@settings(derandomize=True, database=None, deadline=None)
@given(examples, st.integers(1, 8))
def test_a_token_that_is_cut_short_is_refused(token, cut):
    with pytest.raises(ChanlabError, match="not a replay token"):
        tokens.parse(str(token)[:-cut])


@settings(derandomize=True, database=None, deadline=None)
@given(st.text())
def test_any_other_text_is_refused(text):
    with pytest.raises(ChanlabError):
        tokens.parse(f"main:{text}")


def test_a_token_of_0_1_0_is_read_and_known_to_hold_the_seed():
    token = tokens.parse("pubsub/3:keeps_order:ae3aqag4apizyayadawa")
    assert (token.sanitizer, token.search, token.is_public) == ("asan", (52817, 0), False)
