// Programs that misuse capture or leave a graph's nodes unordered, each with its repair.
#include "tests/host/runtime/scenario.h"

__device__ int total;

__global__ void add(int *value) { ++*value; }
__global__ void accumulate(int amount) { total += amount; }

hipGraph_t captured(hipStream_t stream, auto work, hipError_t ending = hipSuccess) {
  hipGraph_t graph = nullptr;
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  work();
  EXPECT(hipStreamEndCapture(stream, &graph) == ending);
  return graph;
}

void launch(hipGraph_t graph, hipStream_t stream, int times = 1) {
  hipGraphExec_t executable = nullptr;
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  while (times--) OK(hipGraphLaunch(executable, stream));
}

SCENARIO(callsDuringCapture) {
  int *values = onDevice(2), zero = 0;
  void *more = nullptr;
  const hipStream_t stream = newStream(hipStreamDefault), fork = newStream(hipStreamDefault);
  auto expectRefusal = [&](hipError_t code, auto illegal, auto legal) {
    captured(
        stream, [&] { EXPECT(repaired ? legal() == hipSuccess : illegal() == code); },
        repaired ? hipSuccess : hipErrorStreamCaptureInvalidated);
  };
  expectRefusal(
      hipErrorStreamCaptureImplicit, [&] { return hipMemcpy(values, &zero, 4, hipMemcpyHostToDevice); },
      [&] { return hipMemcpyAsync(values, &zero, 4, hipMemcpyHostToDevice, stream); });
  expectRefusal(
      hipErrorStreamCaptureUnsupported, [&] { return hipMalloc(&more, 4); },
      [&] { return hipMallocAsync(&more, 4, stream); });
  expectRefusal(hipErrorStreamCaptureUnsupported, hipDeviceSynchronize,
                [&] { return hipStreamWaitEvent(stream, recorded(stream), 0); });
  auto forkAndMaybeJoin = [&] {
    add<<<1, 1, 0, stream>>>(values);
    OK(hipStreamWaitEvent(fork, recorded(stream), 0));
    add<<<1, 1, 0, fork>>>(values + 1);
    add<<<1, 1, 0, stream>>>(values);
    if (repaired) OK(hipStreamWaitEvent(stream, recorded(fork), 0));
  };
  captured(stream, forkAndMaybeJoin, repaired ? hipSuccess : hipErrorStreamCaptureUnjoined);
  captured(hipStreamPerThread, [] {});
}

SCENARIO(missingEdge) {
  int *value = onDevice(1);
  hipGraph_t graph = nullptr;
  hipGraphNode_t fill = nullptr, kernel = nullptr;
  void *arguments[] = {&value};
  const hipMemsetParams filling{value, 4, 1, 0, 41, 1};
  const hipKernelNodeParams adding{1, nullptr, reinterpret_cast<void *>(add), 1, arguments, 0};
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling)); // The first side of missingEdge.
  OK(hipGraphAddKernelNode(&kernel, graph, &fill, repaired, &adding));
  launch(graph, newStream(), 2);
  EXPECT(readBack(value) == 42);
}

SCENARIO(capturedForkRaces) {
  int *values = onDevice(2);
  const hipStream_t stream = newStream(), fork = newStream();
  auto diamonds = [&] {
    for (int round = 0; round < 3; ++round) {
      add<<<1, 1, 0, stream>>>(values + 1);
      OK(hipStreamWaitEvent(fork, recorded(stream), 0));
      add<<<1, 1, 0, stream>>>(values);
      add<<<1, 1, 0, fork>>>(values + repaired);
      OK(hipStreamWaitEvent(stream, recorded(fork), 0));
    }
  };
  OK(hipMemsetAsync(values, 0, 8, stream));
  launch(captured(stream, diamonds), stream);
  add<<<1, 1, 0, stream>>>(values + 1);
  EXPECT(readBack(values + 1) == (repaired ? 7 : 4));
}

SCENARIO(graphAgainstStream) {
  int *value = onDevice(1);
  const hipStream_t stream = newStream(), other = newStream();
  launch(captured(other, [&] { OK(hipMemsetAsync(value, 0, 4, other)); }), stream);
  add<<<1, 1, 0, repaired ? stream : other>>>(value);
}

SCENARIO(useAfterGraphFrees) {
  int *scratch = nullptr, *result = pinned(1);
  const hipStream_t stream = newStream();
  auto work = [&] {
    OK(hipMallocAsync(&scratch, 4, stream));
    OK(hipMemsetD32Async(scratch, 5, 1, stream));
    if (!repaired) OK(hipFreeAsync(scratch, stream));
    OK(hipMemcpyAsync(result, scratch, 4, hipMemcpyDeviceToHost, stream));
    if (repaired) OK(hipFreeAsync(scratch, stream));
  };
  launch(captured(stream, work), stream, 2);
  OK(hipStreamSynchronize(stream));
  EXPECT(!repaired || at(result) == 5);
}

SCENARIO(variableNodes) {
  int before = 30, after = 0, amount = 12;
  hipGraph_t graph = nullptr;
  hipGraphNode_t in = nullptr, kernel = nullptr, out = nullptr;
  void *arguments[] = {&amount};
  const hipKernelNodeParams adding{1, nullptr, reinterpret_cast<void *>(accumulate), 1, arguments, 0};
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddMemcpyNodeToSymbol(&in, graph, nullptr, 0, &total, &after, 4, 0, hipMemcpyDefault));
  OK(hipGraphAddKernelNode(&kernel, graph, &in, 1, &adding));
  OK(hipGraphAddMemcpyNodeFromSymbol(&out, graph, &kernel, 1, &after, &total, 4, 0, hipMemcpyDeviceToHost));
  OK(hipGraphMemcpyNodeSetParamsToSymbol(in, &total, &before, 4, 0, hipMemcpyHostToDevice));
  EXPECT(hipGraphMemcpyNodeSetParamsToSymbol(in, &total, &before, 4, 1, hipMemcpyDefault) == hipErrorInvalidValue);
  EXPECT(hipGraphMemcpyNodeSetParamsFromSymbol(out, &after, &total, 4, 0, hipMemcpyDeviceToDevice) ==
         hipErrorInvalidMemcpyDirection);
  // Nothing is accessed, so this is no finding.
  EXPECT(hipGraphMemcpyNodeSetParams1D(out, &after, onDevice(1), 8, hipMemcpyDefault) == hipErrorInvalidValue);
  launch(graph, nullptr);
  OK(hipDeviceSynchronize());
  EXPECT(after == 42);
}

int main(int argc, char **argv) { return runScenario(argc, argv); }
