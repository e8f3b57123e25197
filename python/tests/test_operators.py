import numpy
import pytest

import whittle
from whittle import Output

kernels = whittle.jit("""
template <class T> __global__ void square(const T* x, T* y, T scale, int n) {
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) y[i] = scale * x[i] * x[i];
}
template <class T> __global__ void square_backward(const T* x, const T* dy, T* dx, T scale, int n) {
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) dx[i] = 2 * scale * x[i] * dy[i];
}
__global__ void count_signs(const float* x, int* positive, int* other) {
  atomicAdd(x[threadIdx.x] > 0 ? positive : other, 1);
}
""")


def square(x, scale=1.0):
    n = x.shape[0]
    return kernels.square[x.dtype].bind(x, Output.like(x), scale, n, grid=(n + 63) // 64, block=64)


def square_backward(x, scale, dy):
    n = x.shape[0]
    return kernels.square_backward[x.dtype].bind(x, dy, Output.like(x), scale, n, grid=(n + 63) // 64, block=64)


def count_signs(int32):
    counter = Output((1,), int32, zeroed=True)
    return lambda x: kernels.count_signs.bind(x, counter, counter, grid=1, block=x.shape[0])


def overwrite_input(x):
    return kernels.square[x.dtype].bind(Output.like(x), x, 1.0, 1, grid=1, block=1)


def test_pytorch_traces_an_operator_and_its_backward_pass_without_a_gpu(torch):
    op = whittle.torch_op(square, backward=square_backward)
    compiled = torch.compile(lambda x: op(x, 3.0) + op(x), backend="aot_eager", fullgraph=True, dynamic=True)
    x = torch.empty(7, device="meta", dtype=torch.float64, requires_grad=True)
    compiled(x).sum().backward()
    assert (x.grad.shape, x.grad.dtype) == (x.shape, x.dtype)


def test_an_operators_optional_inputs_may_be_left_out(torch):
    def forward(x, bias=None, scale: float | None = None):
        return square(x, scale or 1.0)

    op = whittle.torch_op(forward, backward=lambda x, bias, scale, dy: square_backward(x, scale or 1.0, dy))
    x = torch.empty(7, device="meta", requires_grad=True)
    (op(x) + op(x, scale=2.0)).sum().backward()
    assert x.grad.shape == x.shape


def test_an_operator_equals_pytorchs_own_when_eager_and_compiled(gpu, torch):
    op = whittle.torch_op(square, backward=square_backward)

    def loss(x):
        return op(x[::2] + 1, 3.0).sum() + op(x[::2]).sum()

    for function in (loss, torch.compile(loss, fullgraph=True, dynamic=True)):
        for size in (200, 70):
            x = torch.rand(size, device="cuda", requires_grad=True)
            ours, theirs = function(x), (3 * (x[::2] + 1) ** 2).sum() + (x[::2] ** 2).sum()
            torch.testing.assert_close(ours, theirs)
            torch.testing.assert_close(torch.autograd.grad(ours, x), torch.autograd.grad(theirs, x))


def test_an_operator_has_zeroed_outputs_and_leaves_its_inputs_alone(gpu, torch):
    x = torch.tensor([1.0, -1, 2], device="cuda")
    assert [count.item() for count in whittle.torch_op(count_signs(torch.int32))(x)] == [2, 1]
    with pytest.raises(whittle.UsageError, match="parameter y .* must not be written"):
        whittle.torch_op(overwrite_input)(x)


def test_jax_checks_a_launch_while_it_traces_without_a_gpu(jax):
    x = jax.ShapeDtypeStruct((5,), "float32")
    function = whittle.jax_function(square, backward=square_backward)
    assert jax.eval_shape(jax.grad(lambda x: function(x, scale=2.0).sum() + function(x).sum()), x).shape == (5,)
    with pytest.raises(whittle.UsageError, match="parameter y .* must not be written"):
        jax.eval_shape(whittle.jax_function(overwrite_input), x)
    with pytest.raises(whittle.UsageError, match="parameter scale .* cannot take an array"):
        jax.eval_shape(function, x, 2.0)
    with pytest.raises(whittle.UsageError, match="must return kernel.bind"):
        jax.eval_shape(whittle.jax_function(lambda x: x), x)


def test_a_function_equals_jaxs_own_under_jit_grad_and_vmap(gpu, jax):
    function = whittle.jax_function(square, backward=square_backward)
    x = jax.numpy.arange(100.0)
    numpy.testing.assert_array_equal(function(x), x * x)
    numpy.testing.assert_array_equal(jax.jit(lambda x: function(x + 1, 3.0))(x), 3 * (x + 1) ** 2)
    numpy.testing.assert_array_equal(jax.jit(jax.grad(lambda x: function(x, 3.0).sum()))(x), 6 * x)
    numpy.testing.assert_array_equal(jax.vmap(function)(x.reshape(4, 25)), (x * x).reshape(4, 25))
    count = jax.jit(whittle.jax_function(count_signs("int32")))
    assert [[c.item() for c in count(x - 9.5)] for _ in range(2)] == [[90, 10]] * 2


def test_a_failed_launch_is_jaxs_error(gpu, jax):
    function = whittle.jax_function(lambda x: kernels.square["float"].bind(x, Output.like(x), 1, 1, grid=1, block=2048))
    with pytest.raises(jax.errors.JaxRuntimeError, match="at most 1024 threads"):
        function(jax.numpy.ones(1)).block_until_ready()
