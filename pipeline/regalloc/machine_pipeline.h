// The machine passes of the new pass manager's pipeline, as a list of names.
#pragma once

#include "pipeline/framework/pass.h"
#include "pipeline/regalloc/phases.h"

#include <span>
#include <string>
#include <vector>

namespace regwave {

using PassNames = std::vector<std::string>;

/// Takes stock's machine passes, supplies those that it lacks, and puts in the allocators and the machine passes
/// among `passes`.
PassNames completeMachinePipeline(PassNames stock, const Allocators &allocators, std::span<const Pass *const> passes);

} // namespace regwave
