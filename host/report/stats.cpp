#include "host/report/report.h"
#include "host/report/text_table.h"

#include <utility>

namespace regwave {
namespace {

void printOtherRemarks(llvm::raw_ostream &out, std::span<const TargetFigures> targets) {
  const char *heading = "\nThe occupancy above is the hardware's. LLVM 22's kernel-resource-usage remark differs:\n";
  for (const auto &[target, kernels] : targets)
    for (const KernelFigures &figures : kernels)
      if (figures.occupancyInRemark != figures.occupancy.waves)
        out << std::exchange(heading, "") << "  it says " << figures.occupancyInRemark << " on " << target << " for "
            << figures.kernel.readableName() << '\n';
}

} // namespace

void printStats(llvm::raw_ostream &out, std::span<const TargetFigures> targets) {
  using enum TextTable::Align;
  // The name comes last, because a template's may be longer than the rest of the line.
  TextTable table({Left, Right, Right, Right, Right, Right, Right, Right, Right, Left, Left});
  table.add({{"target"},
             {"VGPRs"},
             {"AGPRs"},
             {"SGPRs"},
             {"scratch"},
             {"LDS"},
             {"VGPR"},
             {"SGPR"},
             {"occupancy"},
             {"limited by"},
             {"kernel"}});
  table.add({{}, {}, {}, {}, {"bytes/lane"}, {"bytes/block"}, {"spills"}, {"spills"}, {"waves/SIMD"}});

  bool anyDynamicStack = false;
  auto number = [](unsigned value) { return TextTable::Entry{std::to_string(value)}; };
  for (const auto &[target, kernels] : targets)
    for (const KernelFigures &figures : kernels) {
      const Kernel &kernel = figures.kernel;
      anyDynamicStack |= kernel.usesDynamicStack;
      table.add({{target},
                 number(kernel.vgprs),
                 number(kernel.agprs),
                 number(kernel.resources.sgprs),
                 {std::to_string(kernel.scratchBytes) + (kernel.usesDynamicStack ? "+" : "")},
                 number(kernel.resources.ldsBytes),
                 number(kernel.vgprSpills),
                 number(kernel.sgprSpills),
                 number(figures.occupancy.waves),
                 {std::string(nameOf(figures.occupancy.limit))},
                 {kernel.readableName(), TextTable::Strong}});
    }
  table.print(out);
  if (anyDynamicStack) out << "\n+ and a stack whose depth is known only at run time\n";
  printOtherRemarks(out, targets);
}

} // namespace regwave
