// Graphs through the runtime: a capture over two streams with memory of its own, an update from a
// second capture, a graph that is built and edited by hand, and a loop.
#include "check.h"

constexpr unsigned COUNT = 1000, BLOCK = 128;

__global__ void affine(unsigned* to, const unsigned* from, unsigned factor, unsigned offset) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < COUNT) to[i] = from[i] * factor + offset;
}

__global__ void add(unsigned* to, const unsigned* a, const unsigned* b) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < COUNT) to[i] = a[i] + b[i];
}

// values = (values * factor + 1) + (values * 3 + 2), with the two terms in parallel.
cudaGraph_t capture(cudaStream_t stream, unsigned* values, unsigned* left, unsigned factor) {
  cudaStream_t side;
  cudaEvent_t fork, join;
  CUDA(cudaStreamCreate(&side));
  CUDA(cudaEventCreate(&fork));
  CUDA(cudaEventCreate(&join));

  unsigned* right;
  CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CUDA(cudaEventRecord(fork, stream));
  CUDA(cudaStreamWaitEvent(side, fork));
  affine<<<blocks_for(COUNT, BLOCK), BLOCK, 0, stream>>>(left, values, factor, 1);
  CUDA(cudaMallocAsync(&right, COUNT * sizeof(unsigned), side));
  affine<<<blocks_for(COUNT, BLOCK), BLOCK, 0, side>>>(right, values, 3, 2);
  CUDA(cudaEventRecord(join, side));
  CUDA(cudaStreamWaitEvent(stream, join));
  add<<<blocks_for(COUNT, BLOCK), BLOCK, 0, stream>>>(values, left, right);
  CUDA(cudaFreeAsync(right, stream));
  cudaGraph_t graph;
  CUDA(cudaStreamEndCapture(stream, &graph));

  CUDA(cudaEventDestroy(fork));
  CUDA(cudaEventDestroy(join));
  CUDA(cudaStreamDestroy(side));
  return graph;
}

void captured(cudaStream_t stream) {
  auto expected = random_values<unsigned>(COUNT, 0, 1000);
  DeviceArray<unsigned> values(expected), left(COUNT);
  cudaGraphExec_t executable = nullptr;
  for (unsigned factor : {5, 7}) {
    cudaGraph_t graph = capture(stream, values, left, factor);
    cudaGraphExecUpdateResultInfo info;
    if (executable)
      CUDA(cudaGraphExecUpdate(executable, graph, &info));
    else
      CUDA(cudaGraphInstantiate(&executable, graph));
    CUDA(cudaGraphDestroy(graph));
    for (int round = 0; round < 2; round++) {
      CUDA(cudaGraphLaunch(executable, stream));
      for (unsigned& value : expected) value = value * (factor + 3) + 3;
    }
  }
  expect_equal("captured", values.read(), expected);
  CUDA(cudaGraphExecDestroy(executable));
}

void by_hand(cudaStream_t stream) {
  DeviceArray<unsigned> values(COUNT);
  std::vector<unsigned> result(COUNT);
  cudaGraph_t graph;
  cudaGraphNode_t fill, kernel, copy, host;
  CUDA(cudaGraphCreate(&graph, 0));
  unsigned *pointer = values, factor = 2, offset = 1;
  cudaMemsetParams tens = {pointer, 0, 10, sizeof(unsigned), COUNT, 1};
  CUDA(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &tens));
  void* arguments[] = {&pointer, &pointer, &factor, &offset};
  cudaKernelNodeParams launch = {(void*)affine, blocks_for(COUNT, BLOCK), BLOCK, 0, arguments, nullptr};
  CUDA(cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
  CUDA(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, result.data(), pointer,
                                COUNT * sizeof(unsigned), cudaMemcpyDeviceToHost));
  cudaHostNodeParams mark = {[](void* first) { *static_cast<unsigned*>(first) += 100; }, result.data()};
  CUDA(cudaGraphAddHostNode(&host, graph, &copy, 1, &mark));

  cudaKernelNodeParams found;
  CUDA(cudaGraphKernelNodeGetParams(kernel, &found));
  EXPECT(found.func == (void*)affine && *static_cast<unsigned*>(found.kernelParams[2]) == 2);

  cudaGraphExec_t executable;
  CUDA(cudaGraphInstantiate(&executable, graph));
  factor = 4;
  CUDA(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch));
  CUDA(cudaGraphLaunch(executable, stream));
  CUDA(cudaStreamSynchronize(stream));
  std::vector<unsigned> expected(COUNT, 41);
  expected[0] += 100;
  expect_equal("by hand", result, expected);
  CUDA(cudaGraphExecDestroy(executable));
  CUDA(cudaGraphDestroy(graph));
}

__global__ void halve(unsigned* state, cudaGraphConditionalHandle again) {
  state[0] /= 2;
  state[1]++;
  cudaGraphSetConditional(again, state[0] != 0);
}

void looped(cudaStream_t stream) {
  DeviceArray<unsigned> state(std::vector<unsigned>{1000, 0});
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphConditionalHandle again;
  CUDA(cudaGraphCreate(&graph, 0));
  CUDA(cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault));
  cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
  loop.conditional.handle = again;
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
#if CUDART_VERSION >= 13000
  CUDA(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
#else
  CUDA(cudaGraphAddNode(&node, graph, nullptr, 0, &loop));
#endif
  CUDA(cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                     cudaStreamCaptureModeGlobal));
  halve<<<1, 1, 0, stream>>>(state, again);
  CUDA(cudaStreamEndCapture(stream, nullptr));

  cudaGraphExec_t executable;
  CUDA(cudaGraphInstantiate(&executable, graph));
  CUDA(cudaGraphLaunch(executable, stream));
  expect_equal("looped", state.read(), std::vector<unsigned>{0, 10});
  CUDA(cudaGraphExecDestroy(executable));
  CUDA(cudaGraphDestroy(graph));
}

void invalidated(cudaStream_t stream) {
  void* memory;
  cudaGraph_t graph;
  CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_STATUS(cudaMalloc(&memory, 4), cudaErrorStreamCaptureUnsupported);
  EXPECT_STATUS(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  EXPECT_STATUS(cudaGetLastError(), cudaErrorStreamCaptureInvalidated);
}

int main() {
  cudaStream_t stream;
  CUDA(cudaStreamCreate(&stream));
  captured(stream);
  invalidated(stream);
  by_hand(stream);
  looped(stream);
  CUDA(cudaStreamDestroy(stream));
  return pass();
}
