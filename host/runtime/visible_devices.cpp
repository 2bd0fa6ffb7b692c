#include "host/runtime/visible_devices.h"

#include "host/runtime/runtime.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

namespace regwave::hip {
namespace {

using Gpus = llvm::SmallVector<unsigned>;

/// The GPU behind each device number.
Gpus &visible() {
  [[clang::no_destroy]] static Gpus gpus;
  return gpus;
}

/// As on ROCm, it is 16 hexadecimal digits. The first ones differ, since a variable may give only those.
std::string uuidOfGpu(unsigned gpu) { return llvm::utohexstr(gpu, /*LowerCase=*/true, 2) + "72656777617665"; }

llvm::StringRef variable(const char *name) { return std::getenv(name); }

/// `list` has places in `gpus`, or UUIDs. It ends at the first entry that names none of them.
Gpus select(const Gpus &gpus, llvm::StringRef list) {
  if (list.empty()) return gpus;
  Gpus chosen;
  for (llvm::StringRef entry : llvm::split(list, ',')) {
    size_t place = gpus.size();
    if (entry.consume_front("GPU-"))
      place = llvm::find_if(gpus, [&](unsigned gpu) { return uuidOfGpu(gpu).starts_with(entry); }) - gpus.begin();
    else if (entry.getAsInteger(10, place))
      break;
    if (place >= gpus.size()) break;
    if (!llvm::is_contained(chosen, gpus[place])) chosen.push_back(gpus[place]);
  }
  return chosen;
}

} // namespace

void chooseVisibleDevices(Runtime &runtime) {
  static constinit bool isDone = false;
  if (std::exchange(isDone, true)) return;
  Gpus &gpus = visible() = llvm::to_vector(llvm::seq(runtime.settings.devices));
  const llvm::StringRef ofHip = variable("HIP_VISIBLE_DEVICES");
  // Users and job schedulers set these for the machine's real GPUs, which must not hide the only simulated one.
  if (gpus.size() == 1) return;
  gpus =
      select(select(gpus, variable("ROCR_VISIBLE_DEVICES")), ofHip.empty() ? variable("CUDA_VISIBLE_DEVICES") : ofHip);
  while (runtime.devices.size() > gpus.size()) runtime.devices.pop_back();
  if (gpus.empty())
    runtime.reports.note("note: HIP_VISIBLE_DEVICES, CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES hides every device");
}

unsigned pciBusOf(unsigned device) { return 0x03 + 0x10 * visible()[device]; }
std::string uuidOf(unsigned device) { return uuidOfGpu(visible()[device]); }

} // namespace regwave::hip
