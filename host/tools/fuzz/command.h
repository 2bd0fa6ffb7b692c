// What `regwave merge` needs of `regwave fuzz`.
#pragma once

#include "host/tools/cli/shards.h"

namespace regwave::cli {

/// Prints the result of these shards as one run does, and returns the exit status.
int presentCampaign(Shards shards);

} // namespace regwave::cli
