import time
from functools import partial

import pytest

from treecomp.threads import ahead, run_all


def test_results_come_in_order():
    assert run_all([partial(pow, n, 2) for n in range(50)]) == [
        n * n for n in range(50)
    ]


def test_the_first_job_to_have_an_error_decides_even_if_it_ends_last():
    def fail(name, after):
        time.sleep(after)
        raise ValueError(name)

    with pytest.raises(ValueError, match="first"):
        run_all([int, partial(fail, "first", 0.05), partial(fail, "second", 0)])


def test_jobs_may_have_jobs():
    inner = partial(run_all, [partial(abs, -1)] * 3)
    assert run_all([inner] * 20) == [[1, 1, 1]] * 20


@pytest.mark.parametrize("most", [0, 1, 2, 3])
def test_work_ahead_keeps_its_order_and_draws_few_items(most):
    items = iter(range(100))
    results = ahead(str, items, most)
    assert [next(results) for _ in range(10)] == list("0123456789")
    results.close()
    assert next(items) <= 10 + most


def test_an_error_ahead_waits_for_its_turn():
    results = ahead(int, ["1", "2", "x", "4"], 3)
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(ValueError):
        next(results)
