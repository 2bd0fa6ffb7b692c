#include "pipeline/framework/selector.h"

#include "pipeline/framework/expose.h"

#include "llvm/CodeGen/SelectionDAGISel.h"

using namespace llvm;

namespace regwave {
namespace {

struct LegacySelector {
  friend constexpr auto member(LegacySelector);
};
struct NewSelector {
  friend constexpr auto member(NewSelector);
};
template struct Expose<LegacySelector, &SelectionDAGISelLegacy::Selector>;
template struct Expose<NewSelector, &SelectionDAGISelPass::Selector>;

} // namespace

SelectionDAGISel &selectorOf(Pass &pass) {
  return *(static_cast<SelectionDAGISelLegacy &>(pass).*member(LegacySelector()));
}

SelectionDAGISel &selectorOf(NewMachinePass &pass) {
  // AMDGPU's pass derives from SelectionDAGISelPass and adds no data, so its model is laid out like this one.
  using Model = detail::PassModel<MachineFunction, SelectionDAGISelPass, MachineFunctionAnalysisManager>;
  return *(static_cast<Model &>(pass).Pass.*member(NewSelector()));
}

} // namespace regwave
