import time
from functools import partial

import pytest

from treecomp.threads import run_all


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
