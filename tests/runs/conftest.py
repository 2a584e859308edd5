import pytest
import torch

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.fixture(
    scope="session",
    params=[
        pytest.param({"backend": "numba"}, id="numba"),
        pytest.param({"backend": "torch"}, id="torch"),
        pytest.param({"backend": "torch", "device": "cuda"}, id="cuda", marks=NO_GPU),
    ],
)
def where(request):
    """The arguments that pick each backend in turn."""
    return request.param
