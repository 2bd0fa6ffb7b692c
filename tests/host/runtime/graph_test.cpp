// Builds, captures and updates graphs in this process. The expected codes are those of ROCm 6.3's runtime.
#include "pipeline/hip_5_2/include/regwave/hip_5_2/later_functions.h"
#include "tests/testing.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

namespace regwave::testing {
namespace {

#define OK(call) EXPECT_EQ(call, hipSuccess)
#define INVALID(call) EXPECT_EQ(call, hipErrorInvalidValue)

using Nodes = std::vector<hipGraphNode_t>;
using Pair = std::array<int, 2>;

void increment(void *count) { ++*static_cast<int *>(count); }

class Graphs : public ::testing::Test {
protected:
  Graphs() {
    hipModule_t module = nullptr;
    OK(hipModuleLoad(&module, builtPath("tests/module.co").c_str()));
    OK(hipModuleGetFunction(reinterpret_cast<hipFunction_t *>(&affine.func), module, "affine"));
    OK(hipMalloc(&values, sizeof(Pair)));
    OK(hipMemset(values, 0, sizeof(Pair)));
    OK(hipStreamCreate(&stream));
    OK(hipStreamCreate(&other));
    OK(hipEventCreate(&event));
  }

  static hipGraph_t newGraph() {
    hipGraph_t made = nullptr;
    OK(hipGraphCreate(&made, 0));
    return made;
  }

  /// `function` is one of hipGraphAdd...Node.
  static hipGraphNode_t add(hipGraph_t to, const Nodes &after, auto function, auto... parameters) {
    hipGraphNode_t node = nullptr;
    OK(function(&node, to, after.empty() ? nullptr : after.data(), after.size(), parameters...));
    return node;
  }

  hipGraphNode_t addFill(hipGraph_t to, unsigned value, const Nodes &after = {}) const {
    const hipMemsetParams fill{values, 4, 1, 0, value, 2};
    return add(to, after, hipGraphAddMemsetNode, &fill);
  }

  static Nodes listOf(auto function, auto owner) {
    Nodes nodes(9);
    size_t count = nodes.size();
    OK(function(owner, nodes.data(), &count));
    nodes.resize(count);
    return nodes;
  }

  hipError_t instantiate(unsigned flags = 0) { return hipGraphInstantiateWithFlags(&executable, graph, flags); }

  Pair run() {
    if (!executable) OK(instantiate());
    Pair result{};
    OK(hipGraphLaunch(executable, stream));
    OK(hipMemcpy(result.data(), values, sizeof result, hipMemcpyDeviceToHost));
    return result;
  }

  static hipStreamCaptureStatus statusOf(hipStream_t asked) {
    hipStreamCaptureStatus status{};
    OK(hipStreamIsCapturing(asked, &status));
    return status;
  }

  static hipError_t inOtherThread(auto call) {
    hipError_t result = hipSuccess;
    std::thread([&] { result = call(); }).join();
    return result;
  }

  /// values[0] = factor * values[0] + 8
  int *values = nullptr;
  char shift = 1;
  short factor = 2;
  void *arguments[3] = {&shift, static_cast<void *>(&values), &factor};
  hipKernelNodeParams affine{1, nullptr, nullptr, 1, arguments, 0};

  hipStream_t stream = nullptr, other = nullptr;
  hipEvent_t event = nullptr;
  hipGraph_t graph = newGraph();
  hipGraphExec_t executable = nullptr;
  hipGraphNode_t spare = nullptr;
};

TEST_F(Graphs, RunNodesInTheOrderOfTheirEdges) {
  hipGraphNode_t copy = add(graph, {}, hipGraphAddMemcpyNode1D, values + 1, values, 4, hipMemcpyDefault);
  hipGraph_t child = newGraph();
  add(child, {addFill(child, 5)}, hipGraphAddKernelNode, &affine);
  hipGraphNode_t first = add(graph, {}, hipGraphAddChildGraphNode, child);
  OK(hipGraphDestroy(child));
  OK(hipGraphAddDependencies(graph, &first, &copy, 1));
  int calls = 0;
  const hipHostNodeParams host{increment, &calls};
  add(graph, {add(graph, {copy}, hipGraphAddHostNode, &host)}, hipGraphAddEventRecordNode, event);
  EXPECT_EQ(run(), (Pair{18, 18}));
  EXPECT_EQ(calls, 1);
  float milliseconds = 1;
  OK(hipEventElapsedTime(&milliseconds, event, event));
}

TEST_F(Graphs, KeepTheirStructure) {
  hipGraphNode_t a = addFill(graph, 1), b = addFill(graph, 2, {a}), c = addFill(graph, 3, {a, b});
  EXPECT_EQ(listOf(hipGraphNodeGetDependentNodes, a), (Nodes{b, c}));
  INVALID(hipGraphAddDependencies(graph, &a, &b, 1));
  INVALID(hipGraphAddEmptyNode(&spare, newGraph(), &a, 1));
  OK(hipGraphAddDependencies(graph, &c, &a, 1));
  INVALID(instantiate());
  OK(hipGraphRemoveDependencies(graph, &c, &a, 1));

  hipGraph_t clone = nullptr;
  OK(hipGraphClone(&clone, graph));
  OK(hipGraphNodeFindInClone(&spare, a, clone));
  EXPECT_EQ(listOf(hipGraphGetRootNodes, clone), Nodes{spare});
  OK(hipGraphDestroyNode(b));
  EXPECT_EQ(listOf(hipGraphNodeGetDependencies, c), Nodes{a});
  EXPECT_EQ(listOf(hipGraphGetNodes, clone).size(), 3u);
  hipGraphNodeType type = hipGraphNodeTypeEmpty;
  OK(hipGraphNodeGetType(c, &type));
  EXPECT_EQ(type, hipGraphNodeTypeMemset);

  TemporaryDirectory folder;
  OK(hipGraphDebugDotPrint(graph, (folder / "graph.dot").c_str(), 0));
  EXPECT_EQ(std::ranges::count(readFile(folder / "graph.dot"), '>'), 1);
}

TEST_F(Graphs, AnExecutableChangesApartFromItsGraph) {
  hipGraphNode_t fill = addFill(graph, 1), kernel = add(graph, {fill}, hipGraphAddKernelNode, &affine);
  factor = 100;
  EXPECT_EQ(run(), (Pair{10, 1}));

  hipKernelNodeParams shown{};
  OK(hipGraphKernelNodeGetParams(kernel, &shown));
  *static_cast<short *>(shown.kernelParams[2]) += 1;
  OK(hipGraphKernelNodeSetParams(kernel, &shown));
  EXPECT_EQ(run(), (Pair{10, 1}));
  hipGraphExecUpdateResult result{};
  OK(hipGraphExecUpdate(executable, graph, &spare, &result));
  EXPECT_EQ(run(), (Pair{11, 1}));
  OK(hipGraphExecKernelNodeSetParams(executable, kernel, &affine));
  EXPECT_EQ(run(), (Pair{108, 1}));
  INVALID(hipGraphExecKernelNodeSetParams(executable, fill, &affine));
  OK(hipGraphNodeSetEnabled(executable, kernel, 0));

  hipGraph_t fills = newGraph();
  hipGraphNode_t second = addFill(fills, 7, {addFill(fills, 6)});
  EXPECT_EQ(hipGraphExecUpdate(executable, fills, &spare, &result), hipErrorGraphExecUpdateFailure);
  EXPECT_EQ(std::pair(spare, result), std::pair(second, hipGraphExecUpdateErrorNodeTypeChanged));
  EXPECT_EQ(run(), (Pair{1, 1}));
  OK(hipGraphExecDestroy(executable));
  INVALID(hipGraphLaunch(executable, stream));
}

TEST_F(Graphs, ACopyKeepsItsDirectionOnceInstantiated) {
  Pair source{3, 4};
  hipGraphNodeParams copy{.type = hipGraphNodeTypeMemcpy};
  copy.memcpy.copyParams = {.srcPtr = {source.data(), 8, 8, 1}, .dstPtr = {values, 8, 8, 1}, .extent = {8, 1, 1}};
  copy.memcpy.copyParams.kind = hipMemcpyHostToDevice;
  hipGraphNode_t node = add(graph, {}, hipGraphAddNode, &copy);
  EXPECT_EQ(run(), source);
  INVALID(hipGraphExecMemcpyNodeSetParams1D(executable, node, source.data(), values, 4, hipMemcpyDeviceToHost));
  OK(hipGraphExecMemcpyNodeSetParams1D(executable, node, values, &source[1], 4, hipMemcpyHostToDevice));
  EXPECT_EQ(run(), (Pair{4, 4}));
  copy.memcpy.copyParams.dstPos.y = 1;
  INVALID(hipGraphNodeSetParams(node, &copy));
}

TEST_F(Graphs, AllocateTheSameAddressOnEachLaunch) {
  auto used = [] {
    uint64_t bytes = 1;
    OK(hipDeviceGetGraphMemAttribute(0, hipGraphMemAttrUsedMemCurrent, &bytes));
    return bytes;
  };
  hipMemAllocNodeParams request{};
  request.poolProps.allocType = hipMemAllocationTypePinned, request.bytesize = 4096;
  request.poolProps.location.type = hipMemLocationTypeDevice;
  hipGraphNode_t allocation = add(graph, {}, hipGraphAddMemAllocNode, &request);
  values = static_cast<int *>(request.dptr);
  addFill(graph, 9, {allocation});
  EXPECT_EQ(used(), 0u);
  EXPECT_EQ(run(), (Pair{9, 9}));
  EXPECT_EQ(used(), 4096u);
  INVALID(hipGraphLaunch(executable, stream));
  OK(hipFreeAsync(values, stream));
  EXPECT_EQ(run(), (Pair{9, 9}));
  OK(hipFree(values));
  EXPECT_EQ(used(), 0u);
  EXPECT_EQ(instantiate(), hipErrorNotSupported);
}

TEST_F(Graphs, AUserObjectLastsAsLongAsItsGraphsAndExecutables) {
  int destroyed = 0;
  hipUserObject_t object = nullptr;
  OK(hipUserObjectCreate(&object, &destroyed, increment, 1, hipUserObjectNoDestructorSync));
  OK(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));
  run();
  OK(hipGraphDestroy(graph));
  EXPECT_EQ(destroyed, 0);
  OK(hipGraphExecDestroy(executable));
  EXPECT_EQ(destroyed, 1);
}

TEST_F(Graphs, CaptureFollowsForksAndChosenDependencies) {
  hipGraphNode_t fill = addFill(graph, 1);
  OK(hipStreamBeginCaptureToGraph(stream, graph, &fill, nullptr, 1, hipStreamCaptureModeGlobal));
  OK(hipEventRecord(event, stream));
  OK(hipStreamWaitEvent(other, event, 0));
  OK(hipModuleLaunchKernel(static_cast<hipFunction_t>(affine.func), 1, 1, 1, 1, 1, 1, 0, other, arguments, nullptr));
  EXPECT_EQ(hipStreamEndCapture(other, &graph), hipErrorStreamCaptureUnmatched);

  hipStreamCaptureStatus status{};
  const hipGraphNode_t *ends = nullptr;
  size_t count = 0;
  EXPECT_EQ(hipStreamIsCapturing(nullptr, &status), hipErrorStreamCaptureImplicit);
  OK(hipStreamGetCaptureInfo_v2(other, &status, nullptr, nullptr, &ends, &count));
  OK(hipStreamUpdateCaptureDependencies(stream, const_cast<hipGraphNode_t *>(ends), count, 1));
  OK(hipMemcpyAsync(values + 1, values, 4, hipMemcpyDeviceToDevice, stream));
  OK(hipStreamEndCapture(stream, &graph));
  EXPECT_EQ(statusOf(other), hipStreamCaptureStatusNone);
  EXPECT_EQ(run(), (Pair{10, 10}));
}

TEST_F(Graphs, TheEventsOfACapturedLaunchAreRecordedInEachRun) {
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipExtLaunchKernel(affine.func, 1, 1, arguments, 0, stream, nullptr, event, 0));
  OK(hipStreamEndCapture(stream, &graph));
  float milliseconds = 1;
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, event, event), hipErrorInvalidHandle);
  EXPECT_EQ(run(), (Pair{8, 0}));
  OK(hipEventElapsedTime(&milliseconds, event, event));
}

TEST_F(Graphs, TheModeOfACaptureSaysWhichThreadsItBinds) {
  auto allocate = [&] { return hipMalloc(&values, 4); };
  auto end = [&] { return hipStreamEndCapture(stream, &graph); };
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
  OK(allocate());
  OK(inOtherThread(end));

  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal));
  OK(inOtherThread(allocate));
  EXPECT_EQ(inOtherThread(end), hipErrorStreamCaptureWrongThread);
  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  OK(hipThreadExchangeStreamCaptureMode(&mode));
  OK(allocate());
  OK(hipThreadExchangeStreamCaptureMode(&mode));
  OK(end());

  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  EXPECT_EQ(inOtherThread([&] { return hipStreamSynchronize(other); }), hipErrorStreamCaptureUnsupported);
  EXPECT_EQ(statusOf(stream), hipStreamCaptureStatusInvalidated);
  EXPECT_EQ(hipMemsetAsync(values, 0, 4, stream), hipErrorStreamCaptureInvalidated);
  EXPECT_EQ(end(), hipErrorStreamCaptureInvalidated);
  EXPECT_EQ(graph, nullptr);
}

} // namespace
} // namespace regwave::testing
