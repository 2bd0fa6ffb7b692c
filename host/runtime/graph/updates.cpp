#include "host/runtime/graph/updates.h"

#include "host/runtime/graph/graph.h"

#include "llvm/ADT/STLExtras.h"

using namespace regwave;
using namespace regwave::hip;

namespace {

bool haveSameTypes(Graphs &all, hipGraph_t first, hipGraph_t second) {
  return std::ranges::equal(all.graphs[first].nodes, all.graphs[second].nodes, [&](auto one, auto other) {
    const Action &old = all.nodes[one].action, &fresh = all.nodes[other].action;
    return old.type == fresh.type && (!old.child || haveSameTypes(all, old.child, fresh.child));
  });
}

void copyActions(Graphs &all, const NodeList &targets, const NodeList &sources) {
  for (const auto [target, source] : llvm::zip(targets, sources)) {
    Action &old = all.nodes[target].action;
    const Action &fresh = all.nodes[source].action;
    if (old.child)
      copyActions(all, all.graphs[old.child].nodes, all.graphs[fresh.child].nodes);
    else
      old = fresh;
  }
}

hipGraphExecUpdateResult compare(Graphs &all, const Node &old, const Node &fresh) {
  const NodeType type = old.action.type;
  if (type != fresh.action.type) return hipGraphExecUpdateErrorNodeTypeChanged;
  if (type != NodeType::Host && type != NodeType::Empty &&
      all.graphs[old.graph].device != all.graphs[fresh.graph].device)
    return hipGraphExecUpdateErrorUnsupportedFunctionChange;
  if (!old.action.goesSameWay(fresh.action)) return hipGraphExecUpdateErrorParametersChanged;
  if (old.dependencies.size() != fresh.dependencies.size() ||
      (old.action.child && !haveSameTypes(all, old.action.child, fresh.action.child)))
    return hipGraphExecUpdateErrorTopologyChanged;
  return hipGraphExecUpdateSuccess;
}

} // namespace

void hip::updateChild(Graphs &all, hipGraph_t child, hipGraph_t source) {
  require(haveSameTypes(all, child, source), hipErrorUnknown);
  copyActions(all, all.graphs[child].nodes, all.graphs[source].nodes);
}

// Unlike ROCm's, an update that fails changes nothing.
hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t *errorNode,
                              hipGraphExecUpdateResult *result) {
  return graphApi([&](Runtime &, Graphs &all) {
    require(errorNode && result);
    const NodeList targets = all.sorted(all.executables[executable].graph), sources = all.sorted(graph);
    auto expectSuccess = [&](hipGraphExecUpdateResult outcome, hipGraphNode_t node) {
      *result = outcome;
      *errorNode = outcome == hipGraphExecUpdateSuccess ? nullptr : node;
      require(outcome == hipGraphExecUpdateSuccess, hipErrorGraphExecUpdateFailure);
    };
    expectSuccess(targets.size() == sources.size() ? hipGraphExecUpdateSuccess : hipGraphExecUpdateErrorTopologyChanged,
                  nullptr);
    for (const auto [target, source] : llvm::zip(targets, sources))
      expectSuccess(compare(all, all.nodes[target], all.nodes[source]), source);
    copyActions(all, targets, sources);
  });
}
