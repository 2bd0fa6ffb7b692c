#include "pipeline/repairs/repairs.h"

#include "pipeline/repairs/allocation/passes.h"
#include "pipeline/repairs/global_isel/passes.h"
#include "pipeline/repairs/hazards/passes.h"
#include "pipeline/repairs/ir/passes.h"
#include "pipeline/repairs/machine/passes.h"
#include "pipeline/repairs/selection/passes.h"
#include "pipeline/repairs/waits/passes.h"

#include <vector>

namespace regwave::repairs {

std::span<const Pass> allPasses() {
  static const std::vector<Pass> Passes = [] {
    std::vector<Pass> passes;
    for (const auto part :
         {irPasses, selectionPasses, globalIselPasses, machinePasses, allocationPasses, waitPasses, hazardPasses})
      for (const Pass &pass : part()) passes.push_back(pass);
    return passes;
  }();
  return Passes;
}

} // namespace regwave::repairs
