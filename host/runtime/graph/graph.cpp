#include "host/runtime/graph/graph.h"

#include "host/runtime/graph/user_objects.h"
#include "host/runtime/runtime.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <list>

namespace regwave::hip {

Graphs &graphs() {
  [[clang::no_destroy]] static Graphs all;
  return all;
}

hipError_t graphApi(llvm::function_ref<void(Runtime &, Graphs &)> body) {
  std::vector<hipHostNodeParams> destructors;
  const hipError_t result = api([&](Runtime &runtime) {
    body(runtime, graphs());
    destructors = takeDueDestructors();
  });
  for (const auto &[destroy, data] : destructors) destroy(data);
  return result;
}

hipGraphNode_t Graphs::addNode(hipGraph_t graph, std::span<const hipGraphNode_t> dependencies,
                               llvm::function_ref<Action()> makeAction) {
  NodeList &siblings = graphs[graph].nodes;
  llvm::SmallPtrSet<const Node *, 8> seen;
  for (hipGraphNode_t dependency : dependencies) require(seen.insert(&nodeIn(graph, dependency)).second);
  hipGraphNode_t node = nodes.add({graph, nullptr, makeAction()});
  nodes[node].original = node;
  siblings.push_back(node);
  for (hipGraphNode_t dependency : dependencies) addEdge(dependency, node);
  return node;
}

void Graphs::removeNode(hipGraphNode_t handle) {
  const Node &node = nodes[handle];
  while (!node.dependencies.empty()) removeEdge(node.dependencies.back(), handle);
  while (!node.dependents.empty()) removeEdge(handle, node.dependents.back());
  std::erase(graphs[node.graph].nodes, handle);
  if (node.action.child) destroy(node.action.child);
  nodes.remove(handle);
}

void Graphs::addEdge(hipGraphNode_t from, hipGraphNode_t to) {
  require(from != to && !llvm::is_contained(nodes[to].dependencies, from));
  nodes[from].dependents.push_back(to);
  nodes[to].dependencies.push_back(from);
}

void Graphs::removeEdge(hipGraphNode_t from, hipGraphNode_t to) {
  require(std::erase(nodes[from].dependents, to));
  std::erase(nodes[to].dependencies, from);
}

hipGraph_t Graphs::clone(hipGraph_t graph, bool isOwned) {
  const Graph &source = graphs[graph];
  hipGraph_t handle = graphs.add({.device = source.device, .isClone = true, .isOwned = isOwned});
  std::map<hipGraphNode_t, hipGraphNode_t> clones;
  for (hipGraphNode_t each : source.nodes) {
    const Node &node = nodes[each];
    Node copy{handle,          node.original,  node.action,    node.dependencies,
              node.dependents, node.isEnabled, node.attribute, node.attributeValue};
    if (copy.action.child) copy.action.child = clone(copy.action.child, /*isOwned=*/true);
    graphs[handle].nodes.push_back(clones[each] = nodes.add(std::move(copy)));
  }
  for (const auto &[_, copy] : clones)
    for (NodeList *neighbours : {&nodes[copy].dependencies, &nodes[copy].dependents})
      for (hipGraphNode_t &neighbour : *neighbours) neighbour = clones[neighbour];
  for (const auto &[object, _] : source.userObjects)
    if (retainUserObject(object, 1)) graphs[handle].userObjects[object] = 1;
  return handle;
}

void Graphs::destroy(hipGraph_t graph) {
  for (hipGraphNode_t node : graphs[graph].nodes) {
    if (hipGraph_t child = nodes[node].action.child) destroy(child);
    nodes.remove(node);
  }
  for (const auto &[object, count] : graphs[graph].userObjects) releaseUserObject(object, count);
  graphs.remove(graph);
}

NodeList Graphs::sorted(hipGraph_t graph, bool isDepthFirst) {
  const NodeList &all = graphs[graph].nodes;
  NodeList order;
  std::list<hipGraphNode_t> ready;
  llvm::copy_if(all, std::back_inserter(ready), [&](hipGraphNode_t node) { return nodes[node].dependencies.empty(); });
  llvm::DenseMap<const void *, size_t> metDependencies;
  while (!ready.empty()) {
    order.push_back(ready.front());
    ready.pop_front();
    const auto place = isDepthFirst ? ready.begin() : ready.end();
    for (hipGraphNode_t dependent : nodes[order.back()].dependents)
      if (++metDependencies[dependent] == nodes[dependent].dependencies.size()) ready.insert(place, dependent);
  }
  require(order.size() == all.size());
  return order;
}

bool Graphs::hasMemoryNodes(hipGraph_t graph) {
  return llvm::any_of(graphs[graph].nodes, [&](hipGraphNode_t node) { return nodes[node].action.isAboutMemory(); });
}

Node &Graphs::nodeIn(hipGraph_t graph, hipGraphNode_t node) {
  require(nodes[node].graph == graph);
  return nodes[node];
}

Node &Graphs::nodeOfType(hipGraphNode_t node, NodeType type) {
  require(nodes[node].action.type == type);
  return nodes[node];
}

hipGraphNode_t Graphs::cloneIn(hipGraphExec_t executable, hipGraphNode_t node) {
  const auto &clones = executables[executable].clones;
  const auto found = clones.find(node);
  require(nodes.find(node) && found != clones.end());
  return found->second;
}

} // namespace regwave::hip
