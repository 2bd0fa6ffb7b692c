#include "host/harness/cell.h"

#include <algorithm>

namespace regwave {

std::string_view nameOf(Outcome outcome) {
  constexpr std::string_view Names[] = {"passed", "wrong", "could not compile", "could not run"};
  return Names[static_cast<int>(outcome)];
}

const KernelFigures *Cell::findKernel(std::string_view name) const {
  auto found = std::ranges::find_if(kernels, [&](const KernelFigures &figures) { return figures.kernel.name == name; });
  return found == kernels.end() ? nullptr : &*found;
}

std::vector<KernelFigures> figuresOf(const CodeObject &code) {
  std::vector<KernelFigures> figures;
  figures.reserve(code.kernels.size());
  for (const Kernel &kernel : code.kernels)
    figures.push_back({.kernel = kernel,
                       .occupancy = occupancy(*code.gpu, kernel.resources),
                       .occupancyInRemark = occupancyInRemark(*code.gpu, kernel.resources)});
  return figures;
}

Status statusOf(std::span<const Cell> cells) {
  Status status = Status::Success;
  for (const Cell &cell : cells) {
    if (cell.verdict.outcome == Outcome::Wrong || !cell.unmetExpectations.empty()) return Status::Finding;
    if (status == Status::Success) status = cell.verdict.status;
  }
  return status;
}

} // namespace regwave
