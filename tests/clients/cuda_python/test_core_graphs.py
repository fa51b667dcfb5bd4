"""cuda-core: graphs, captured and built by hand."""

import numpy as np
import pytest
from cuda.core import GraphMemoryResource, launch
from cuda.core.graph import GraphDefinition
from numpy.testing import assert_array_equal
from support import COUNT, EACH_ELEMENT, ONE_THREAD, X, build, download, upload

CONDITIONS = """
extern "C" __device__ __cudart_builtin__ void cudaGraphSetConditional(unsigned long long, unsigned);
extern "C" __global__ void choose(unsigned long long condition, int value) {
    cudaGraphSetConditional(condition, value);
}
extern "C" __global__ void count_down(unsigned long long condition, int *rounds) {
    cudaGraphSetConditional(condition, --*rounds > 0);
}
"""


@pytest.fixture
def builder(device):
    return device.create_graph_builder().begin_building()


@pytest.fixture(scope="module")
def conditions():
    return build(CONDITIONS)


@pytest.fixture
def step(affine, data):
    """Adds `data = data * factor + offset` to a graph."""

    def add(builder, factor, offset, on=data):
        launch(builder, EACH_ELEMENT, affine, on, np.int32(factor), np.int32(offset))

    return add


def run(builder, stream):
    builder.end_building().complete().launch(stream)
    stream.sync()


def test_a_capture_runs_only_when_launched(builder, step, stream, data):
    step(builder, 2, 1)
    graph = builder.end_building().complete()
    assert_array_equal(download(data, stream), X)
    graph.upload(stream)
    for _ in range(3):
        graph.launch(stream)
    assert_array_equal(download(data, stream), 8 * X + 7)


def test_branches(builder, step, stream, data):
    other = upload(X, stream)
    left, right = builder.split(2)
    step(left, 2, 0)
    step(right, 3, 0, on=other)
    joined = type(builder).join(left, right)
    step(joined, 1, 1, on=other)
    run(joined, stream)
    assert_array_equal(download(data, stream), 2 * X)
    assert_array_equal(download(other, stream), 3 * X + 1)


def test_child_and_callback(device, builder, step, stream, data):
    child = device.create_graph_builder().begin_building()
    step(child, 5, 0)
    calls: list[int] = []
    step(builder, 1, 1)
    builder.embed(child.end_building())
    builder.callback(lambda: calls.append(1))
    run(builder, stream)
    assert_array_equal(download(data, stream), 5 * (X + 1))
    assert calls == [1]


def test_update(device, builder, step, stream, data):
    step(builder, 2, 0)
    graph = builder.end_building().complete()
    newer = device.create_graph_builder().begin_building()
    step(newer, 7, 1)
    graph.update(newer.end_building())
    graph.launch(stream)
    assert_array_equal(download(data, stream), 7 * X + 1)


def test_memory_of_a_graph(device, builder, step, stream, data):
    scratch = GraphMemoryResource(device).allocate(X.nbytes, stream=builder)
    scratch.copy_from(data, stream=builder)
    step(builder, -2, 0, on=scratch)
    scratch.copy_to(data, stream=builder)
    scratch.close(builder)
    run(builder, stream)
    assert_array_equal(download(data, stream), -2 * X)


@pytest.mark.parametrize(("value", "factor"), [(1, 2), (0, 3)])
def test_if_else(value, factor, builder, conditions, step, stream, data):
    condition = builder.create_condition()
    launch(builder, ONE_THREAD, conditions.get_kernel("choose"), condition, np.int32(value))
    for body, its_factor in zip(builder.if_else(condition), (2, 3), strict=True):
        step(body.begin_building(), its_factor, 0)
        body.end_building()
    run(builder, stream)
    assert_array_equal(download(data, stream), factor * X)


@pytest.mark.parametrize(("value", "offset"), [(2, 12), (3, 0)])
def test_switch(value, offset, builder, conditions, step, stream, data):
    condition = builder.create_condition()
    launch(builder, ONE_THREAD, conditions.get_kernel("choose"), condition, np.int32(value))
    for index, body in enumerate(builder.switch(condition, 3)):
        step(body.begin_building(), 1, 10 + index)
        body.end_building()
    run(builder, stream)
    assert_array_equal(download(data, stream), X + offset)


def test_while(builder, conditions, step, stream, data):
    rounds = upload(np.array([5], np.int32), stream)
    condition = builder.create_condition(default_value=1)
    body = builder.while_loop(condition).begin_building()
    step(body, 2, 0)
    launch(body, ONE_THREAD, conditions.get_kernel("count_down"), condition, rounds)
    body.end_building()
    run(builder, stream)
    assert_array_equal(download(data, stream), 32 * X)


def test_nodes_by_hand(affine, stream, data):
    graph = GraphDefinition()
    scratch = graph.allocate(X.nbytes)
    filled = scratch.memset(scratch.dptr, np.int32(6).tobytes(), COUNT)
    scaled = filled.launch(EACH_ELEMENT, affine, scratch.dptr, np.int32(7), np.int32(0))
    scaled.memcpy(data, scratch.dptr, X.nbytes).deallocate(scratch.dptr)
    assert (len(graph.nodes()), len(graph.edges())) == (5, 4)
    graph.instantiate().launch(stream)
    assert_array_equal(download(data, stream), np.full(COUNT, 42))
