import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mean_absolute_error, mean_squared_error

from tabular.errors import InputError
from training.estimators.errors import Resampling
from training.estimators.sides import ENOUGH_HELD_OUT, Message, part


def messages(sizes):
    posts = [f"p{n}" for n, size in enumerate(sizes) for _ in range(size)]
    return [Message(task, post, task % 3 / 2, f"text {task}") for task, post in enumerate(posts)]


@given(st.lists(st.integers(3, 9), min_size=25, max_size=40), st.floats(0.05, 0.5), st.integers(0))
def test_no_post_is_on_both_sides_and_order_plays_no_part(sizes, share, seed):
    given = messages(sizes)
    training, held_out = part(given, share, seed)
    assert not {m.post for m in training} & {m.post for m in held_out}
    assert sorted(training + held_out) == given
    assert len(held_out) >= share * len(given)
    assert set(part(given[::-1], share, seed)[1]) == set(held_out)


def test_a_copy_of_a_held_out_text_is_not_trained_on():
    given = messages([5] * 20)
    training, held_out = part(given, 0.2, 0)
    given[training[0].task] = training[0]._replace(text=held_out[0].text.upper() + "!")
    assert part(given, 0.2, 0) == (training[1:], held_out)


def test_the_held_out_side_is_bounded():
    assert len(part(messages([100] * 200), 0.5, 0)[1]) == ENOUGH_HELD_OUT
    for seed in range(10):
        assert "p0" in {m.post for m in part(messages([100] + [5] * 8), 0.2, seed)[0]}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (messages([50] * 5), "5 of the 6 different posts"),
        (messages([3] * 8), "12 messages to train on and 12"),
        ([m._replace(ponos=0) for m in messages([5] * 20)], "nothing to learn"),
    ],
)
def test_too_little_to_learn_from(given, words):
    with pytest.raises(InputError, match=words):
        part(given, 0.2, 0)


def test_the_errors_are_scikit_learns():
    truth, said = np.random.default_rng(0).random((2, 60))
    found = Resampling([f"p{n % 12}" for n in range(60)], 0).errors(truth, said, 0.4)
    for name, error in (("mse", mean_squared_error), ("mae", mean_absolute_error)):
        assert found[name]["value"] == pytest.approx(error(truth, said))
        difference = error(truth, said) - error(truth, [0.4] * 60)
        assert found[f"{name}_difference"]["value"] == pytest.approx(difference)


def test_the_interval_covers_with_ten_posts_whose_messages_are_alike():
    chance, post = np.random.default_rng(0), np.repeat(np.arange(10), 8)
    resampling, covered = Resampling(list(map(str, post)), 0), 0
    for _ in range(1000):
        found = resampling.mean(chance.normal(0, 0.1, 10)[post] + chance.normal(0, 0.05, 80))
        covered += found["low"] <= 0 <= found["high"]
    assert 930 <= covered <= 970
