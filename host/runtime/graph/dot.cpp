// A graph in the language of Graphviz.
#include "host/runtime/graph/graph.h"
#include "host/runtime/graph/memory.h"
#include "host/runtime/runtime.h"
#include "simulator/fault.h"

#include <fstream>

using namespace regwave;
using namespace regwave::hip;

namespace {

std::string text(const sim::Extent &extent) {
  return std::to_string(extent[0]) + "x" + std::to_string(extent[1]) + "x" + std::to_string(extent[2]);
}

std::string text(hipExtent box) { return std::to_string(box.width * box.height * box.depth) + " bytes"; }

/// Tools that read ROCm's files look for these words.
std::string labelOf(Runtime &runtime, const Action &action, unsigned flags) {
  constexpr const char *Types[] = {"KERNEL",     "MEMCPY",       "MEMSET", "HOST", "GRAPH",     "EMPTY",
                                   "EVENT_WAIT", "EVENT_RECORD", "",       "",     "MEM_ALLOC", "MEM_FREE"};
  constexpr const char *Directions[] = {"HtoH", "HtoD", "DtoH", "DtoD"};
  std::string label = Types[static_cast<unsigned>(action.type)];
  auto add = [&](const std::string &line) { label += "\\n" + line; };
  auto addIfAsked = [&](unsigned flag, const std::string &line) {
    if (flags & (flag | hipGraphDebugDotFlagsVerbose)) add(line);
  };

  if (const auto *launch = std::get_if<KernelLaunch>(&action.command)) {
    add(runtime.nameOfKernel(launch->function));
    addIfAsked(hipGraphDebugDotFlagsKernelNodeParams, text(launch->grid) + " workgroups of " + text(launch->workgroup) +
                                                          ", " + std::to_string(launch->dynamicLdsBytes) +
                                                          " bytes of dynamic LDS");
  } else if (const auto *copy = std::get_if<Copy>(&action.command)) {
    add(Directions[action.direction] + (", " + text(copy->box)));
    addIfAsked(hipGraphDebugDotFlagsMemcpyNodeParams,
               "from " + sim::hex(copy->from.start) + " to " + sim::hex(copy->to.start));
  } else if (const auto *fill = std::get_if<Fill>(&action.command)) {
    add(text(fill->box) + " with " + std::to_string(fill->value));
    addIfAsked(hipGraphDebugDotFlagsMemsetNodeParams, "at " + sim::hex(fill->to.start));
  } else if (const auto *call = std::get_if<HostCall>(&action.command)) {
    addIfAsked(hipGraphDebugDotFlagsHostNodeParams, "function " + sim::hex(addressOf(call->function)));
  } else if (action.event) {
    addIfAsked(hipGraphDebugDotFlagsEventNodeParams, "event " + sim::hex(addressOf(action.event)));
  } else if (action.memory) {
    add(std::to_string(action.memory->size) + " bytes at " + sim::hex(action.memory->address));
  } else if (action.child) {
    add("graph " + sim::hex(addressOf(action.child)));
  }
  return label;
}

void print(std::ostream &out, Runtime &runtime, hipGraph_t graph, unsigned flags) {
  const NodeList &nodes = graphs().graphs[graph].nodes;
  out << "subgraph cluster_" << graph << " {\n  label=\"graph " << graph << "\";\n";
  for (hipGraphNode_t handle : nodes) {
    const Node &node = graphs().nodes[handle];
    out << "  node_" << handle << " [shape=box, label=\"" << labelOf(runtime, node.action, flags);
    if (flags & (hipGraphDebugDotFlagsHandles | hipGraphDebugDotFlagsVerbose)) out << "\\nnode " << handle;
    out << "\"];\n";
    for (hipGraphNode_t dependent : node.dependents) out << "  node_" << handle << " -> node_" << dependent << ";\n";
  }
  out << "}\n";
  for (hipGraphNode_t node : nodes)
    if (hipGraph_t child = graphs().nodes[node].action.child) print(out, runtime, child, flags);
}

} // namespace

hipError_t hipGraphDebugDotPrint(hipGraph_t graph, const char *path, unsigned flags) {
  return graphApi([&](Runtime &runtime, Graphs &all) {
    require(all.graphs.find(graph) && path);
    std::ofstream file(path);
    file << "digraph dot {\n";
    print(file, runtime, graph, flags);
    require((file << "}\n" << std::flush).good(), hipErrorOperatingSystem);
  });
}
