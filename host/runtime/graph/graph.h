// A graph is commands with edges. Graphs and nodes refer to each other by their handles.
#pragma once

#include "host/runtime/graph/actions.h"
#include "host/runtime/handles.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <span>

namespace regwave::hip {

using NodeList = std::vector<hipGraphNode_t>;

/// The copy of a kernel's arguments that hipGraphKernelNodeGetParams points to. A program may change it and pass it
/// back.
struct ShownArguments {
  std::vector<std::string> values;
  std::vector<void *> pointers{};
};

struct Node {
  hipGraph_t graph;
  hipGraphNode_t original; ///< Itself, unless it is a clone.
  Action action;
  NodeList dependencies{}, dependents{};
  bool isEnabled = true;
  /// As on ROCm, a kernel node holds one attribute at a time. 0 is none.
  unsigned attribute = 0;
  hipKernelNodeAttrValue attributeValue{};
  std::unique_ptr<ShownArguments> shown{};
};

struct Graph {
  unsigned device;
  NodeList nodes{}; ///< In the order of their adding.
  std::map<hipUserObject_t, uint64_t> userObjects{};
  bool isClone = false, isOwned = false, wasInstantiated = false;
};

struct Executable {
  hipGraph_t graph; ///< Its own clone.
  std::map<hipGraphNode_t, hipGraphNode_t> clones;
  unsigned long long flags;
  TaskRef lastLaunch{};
  std::vector<QueueRef> branches{}; ///< Of that launch.
};

struct Graphs {
  /// Refuses dependencies that are not different nodes of the graph, before it asks for the action.
  hipGraphNode_t addNode(hipGraph_t graph, std::span<const hipGraphNode_t> dependencies,
                         llvm::function_ref<Action()> makeAction);
  void removeNode(hipGraphNode_t node);
  /// These refuse an edge that is there already, or is not.
  void addEdge(hipGraphNode_t from, hipGraphNode_t to);
  void removeEdge(hipGraphNode_t from, hipGraphNode_t to);

  /// The clone's nodes are in the same order. One that `isOwned` belongs to a node or an executable.
  hipGraph_t clone(hipGraph_t graph, bool isOwned);
  void destroy(hipGraph_t graph);

  /// Each node after its dependencies. Refuses a cycle. ROCm lists and pairs nodes breadth first, and submits them
  /// depth first.
  NodeList sorted(hipGraph_t graph, bool isDepthFirst = false);
  bool hasMemoryNodes(hipGraph_t graph);

  /// These refuse a node of another graph or type.
  Node &nodeIn(hipGraph_t graph, hipGraphNode_t node);
  Node &nodeOfType(hipGraphNode_t node, NodeType type);
  /// The executable's own copy of a node of the graph that it was made from.
  hipGraphNode_t cloneIn(hipGraphExec_t executable, hipGraphNode_t node);

  Handles<hipGraph_t, Graph, hipErrorInvalidValue> graphs;
  Handles<hipGraphNode_t, Node, hipErrorInvalidValue> nodes;
  Handles<hipGraphExec_t, Executable, hipErrorInvalidValue> executables;
};

Graphs &graphs();

/// Like api(). The destructors of the user objects that the body has released run after it, outside the lock.
hipError_t graphApi(llvm::function_ref<void(Runtime &, Graphs &)> body);

/// A caller's array, which may be null only if it is empty.
inline std::span<const hipGraphNode_t> nodesAt(const hipGraphNode_t *nodes, size_t count) {
  require(nodes || !count);
  return {nodes, count};
}

} // namespace regwave::hip
