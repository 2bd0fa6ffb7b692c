// Launching an executable graph.
//
// Its nodes, and those of its child graphs, become tasks. `sync` takes the work of one queue to be in order, so the
// tasks are covered with chains, in which each comes after the one before, and each chain gets a queue.
#include "host/runtime/graph/graph.h"
#include "host/runtime/graph/memory.h"
#include "host/runtime/runtime.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace regwave;
using namespace regwave::hip;

namespace {

using Indices = llvm::SmallVector<size_t, 2>;

struct Step {
  const Node *node;
  Indices after;
  size_t chain = 0;
};

/// Returns the steps that come last in the graph. The step of a child graph's node stands for its end.
Indices addSteps(std::vector<Step> &steps, hipGraph_t graph, const Indices &before) {
  llvm::DenseMap<const void *, size_t> stepOf;
  Indices leaves;
  for (hipGraphNode_t handle : graphs().sorted(graph, /*isDepthFirst=*/true)) {
    const Node &node = graphs().nodes[handle];
    Indices after = node.dependencies.empty() ? before : Indices();
    for (hipGraphNode_t dependency : node.dependencies) after.push_back(stepOf[dependency]);
    if (node.action.child) after = addSteps(steps, node.action.child, after);
    stepOf[handle] = steps.size();
    if (node.dependents.empty()) leaves.push_back(steps.size());
    steps.push_back({&node, std::move(after)});
  }
  return leaves.empty() ? before : leaves;
}

/// A step continues the first chain that so far ends in one of its ancestors. Returns the number of chains.
size_t assignChains(std::vector<Step> &steps) {
  std::vector<size_t> endOfChain;
  // For each step, itself and those of its ancestors that were the ends of chains.
  std::vector<Indices> ends(steps.size());
  for (auto [index, step] : llvm::enumerate(steps)) {
    Indices &own = ends[index];
    for (const size_t dependency : step.after)
      llvm::copy_if(ends[dependency], std::back_inserter(own),
                    [&](size_t end) { return endOfChain[steps[end].chain] == end; });
    std::ranges::sort(own, {}, [&](size_t end) { return steps[end].chain; });
    own.erase(llvm::unique(own), own.end());
    step.chain = own.empty() ? endOfChain.size() : steps[own.front()].chain;
    endOfChain.resize(std::max(endOfChain.size(), step.chain + 1));
    endOfChain[step.chain] = index;
    own.push_back(index);
  }
  return endOfChain.size();
}

/// Each launch comes after the one before, so it can use the same queues.
void makeBranches(Runtime &runtime, Executable &executable, const Stream &stream, size_t count) {
  std::vector<QueueRef> &branches = executable.branches;
  if (executable.lastLaunch && executable.lastLaunch->queue != stream.queue) branches.clear();
  if (count == 1) branches = {stream.queue};
  while (branches.size() < count) {
    branches.push_back(runtime.queues.makeQueue("", stream.device()));
    branches.back()->name = "branch " + std::to_string(branches.size()) + " of a graph in " + stream.queue->name;
  }
}

/// Refuses now what could not be refused once a task has it.
void requireRunnable(Runtime &runtime, const Executable &executable, const Action &action, unsigned device) {
  if (const auto *launch = std::get_if<KernelLaunch>(&action.command)) runtime.kernel(launch->function, device);
  require(!action.event || runtime.events.find(action.event));
  if (action.type != NodeType::Allocate) return;
  const GraphMemory &memory = *action.memory;
  if (!runtime.allocations.startingAt(memory.address))
    return require(memory.size <= runtime.allocations.freeBytes(memory.device), hipErrorOutOfMemory);
  // The last launch's memory has not been freed, unless work that has yet to run does that.
  require((executable.flags & hipGraphInstantiateFlagAutoFreeOnLaunch) ||
          !llvm::all_of(runtime.streams.allWork(), std::mem_fn(&Task::isFinished)));
}

TaskRef addTask(Runtime &runtime, const Node &node, const QueueRef &queue, Tasks after) {
  const Action &action = node.action;
  if (action.type == NodeType::EventWait) after.push_back(runtime.events[action.event].marker);
  TaskRef task = runtime.queues.add(node.isEnabled ? action.command : Marker{}, queue, std::move(after), action.site);
  if (action.type == NodeType::Allocate) action.memory->lastAllocate = task;
  if (action.type == NodeType::EventRecord) {
    runtime.reports.confirm(addressOf(action.event));
    runtime.events[action.event].marker = task;
    runtime.events[action.event].capture.reset();
  }
  return task;
}

/// The program's next calls may name memory that outlives the graph, even if its node has to wait.
void mapLastingMemory(Runtime &runtime, const Tasks &tasks) {
  std::set<uint64_t> lasting;
  for (const TaskRef &task : tasks) {
    if (task->isFinished()) continue;
    if (const auto *allocate = std::get_if<Allocate>(&task->command)) lasting.insert(allocate->address);
    if (const auto *free = std::get_if<Free>(&task->command)) lasting.erase(free->address);
  }
  for (const uint64_t address : lasting) mapGraphMemory(runtime, address);
}

} // namespace

// As on ROCm, this runs at once even in a stream that is being captured.
hipError_t hipGraphLaunch(hipGraphExec_t handle, hipStream_t streamHandle) {
  return graphApi([&](Runtime &runtime, Graphs &all) {
    Executable &executable = all.executables[handle];
    Stream &stream = runtime.streams[streamHandle];
    std::vector<Step> steps;
    const Indices leaves = addSteps(steps, executable.graph, {});
    for (const Step &step : steps) requireRunnable(runtime, executable, step.node->action, stream.device());
    makeBranches(runtime, executable, stream, assignChains(steps));

    Tasks before = runtime.streams.before(stream), tasks;
    before.push_back(executable.lastLaunch);
    auto tasksOf = [&](const Indices &indices) {
      return indices.empty() ? before : Tasks(llvm::map_range(indices, [&](size_t index) { return tasks[index]; }));
    };
    for (const Step &step : steps)
      tasks.push_back(addTask(runtime, *step.node, executable.branches[step.chain], tasksOf(step.after)));
    tasks.push_back(runtime.queues.add(Marker{}, stream.queue, tasksOf(leaves), CallSite::ofCall()));
    stream.last = executable.lastLaunch = tasks.back();

    for (const TaskRef &task : tasks) runtime.queues.start(task);
    mapLastingMemory(runtime, tasks);
  });
}

hipError_t hipGraphUpload(hipGraphExec_t executable, hipStream_t stream) {
  return graphApi([&](Runtime &runtime, Graphs &all) { all.executables[executable], runtime.streams[stream]; });
}
