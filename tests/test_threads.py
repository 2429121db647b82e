"""What the package's threads leave behind."""

from threadpoolctl import threadpool_info, threadpool_limits

from segtools.fast.threads import one_blas_thread


def blas_threads():
    return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]


def test_overlapping_calls_give_blas_its_threads_back():
    with threadpool_limits(2, "blas"):
        before, first, second = blas_threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        during = blas_threads()
        first.__exit__(None, None, None)
        assert blas_threads() == during and min(during, default=1) == 1
        second.__exit__(None, None, None)
        assert blas_threads() == before
