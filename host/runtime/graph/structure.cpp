// Making and cloning graphs, and their nodes and edges whatever those do.
#include "host/runtime/graph/graph.h"
#include "host/runtime/runtime.h"

#include <algorithm>

using namespace regwave::hip;

namespace {

/// With no array this gives only the count. Places left over in the array become null.
void giveList(const NodeList &list, hipGraphNode_t *array, size_t *count) {
  const size_t room = deref(count);
  *count = array ? std::min(room, list.size()) : list.size();
  if (array) std::fill(std::copy_n(list.begin(), *count, array), array + room, nullptr);
}

hipError_t changeEdges(hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to, size_t count,
                       void (Graphs::*change)(hipGraphNode_t, hipGraphNode_t)) {
  return graphApi([&](Runtime &, Graphs &all) {
    require(all.graphs.find(graph) && (!count || (from && to)));
    for (size_t index = 0; index < count; ++index) all.nodeIn(graph, from[index]), all.nodeIn(graph, to[index]);
    for (size_t index = 0; index < count; ++index) (all.*change)(from[index], to[index]);
  });
}

} // namespace

hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags) {
  return graphApi([&](Runtime &, Graphs &all) {
    require(graph && flags == 0);
    *graph = all.graphs.add({currentDevice()});
  });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  return graphApi([&](Runtime &, Graphs &all) {
    require(graph);
    require(all.graphs.find(graph), hipErrorIllegalState);
    require(!all.graphs[graph].isOwned);
    all.destroy(graph);
  });
}

hipError_t hipGraphClone(hipGraph_t *clone, hipGraph_t graph) {
  return graphApi([&](Runtime &, Graphs &all) {
    require(clone);
    require(!all.hasMemoryNodes(graph), hipErrorNotSupported);
    *clone = all.clone(graph, /*isOwned=*/false);
  });
}

hipError_t hipGraphNodeFindInClone(hipGraphNode_t *result, hipGraphNode_t node, hipGraph_t clone) {
  return graphApi([&](Runtime &, Graphs &all) {
    const Graph &graph = all.graphs[clone];
    const auto found = std::ranges::find(graph.nodes, all.nodes[node].original,
                                         [&](hipGraphNode_t each) { return all.nodes[each].original; });
    require(graph.isClone && found != graph.nodes.end());
    deref(result) = *found;
  });
}

hipError_t hipGraphDestroyNode(hipGraphNode_t node) {
  return graphApi([&](Runtime &, Graphs &all) {
    require(!all.nodes[node].action.isAboutMemory(), hipErrorNotSupported);
    all.removeNode(node);
  });
}

hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType *type) {
  return graphApi([&](Runtime &, Graphs &all) { deref(type) = publicType(all.nodes[node].action.type); });
}

hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to,
                                   size_t count) {
  return changeEdges(graph, from, to, count, &Graphs::addEdge);
}

hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to,
                                      size_t count) {
  return changeEdges(graph, from, to, count, &Graphs::removeEdge);
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count) {
  return graphApi([&](Runtime &, Graphs &all) { giveList(all.sorted(graph), nodes, count); });
}

hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count) {
  return graphApi([&](Runtime &, Graphs &all) {
    NodeList roots = all.graphs[graph].nodes;
    std::erase_if(roots, [&](hipGraphNode_t node) { return !all.nodes[node].dependencies.empty(); });
    giveList(roots, nodes, count);
  });
}

hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count) {
  return graphApi([&](Runtime &, Graphs &all) { giveList(all.nodes[node].dependencies, nodes, count); });
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count) {
  return graphApi([&](Runtime &, Graphs &all) { giveList(all.nodes[node].dependents, nodes, count); });
}

hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to, size_t *count) {
  return graphApi([&](Runtime &, Graphs &all) {
    require(!from == !to);
    NodeList starts, ends;
    for (hipGraphNode_t node : all.graphs[graph].nodes)
      for (hipGraphNode_t dependent : all.nodes[node].dependents) starts.push_back(node), ends.push_back(dependent);
    size_t room = deref(count);
    giveList(starts, from, &room);
    giveList(ends, to, count);
  });
}
