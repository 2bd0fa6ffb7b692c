#include "host/run/images.h"

#include "support/error.h"
#include "target/generic.h"

namespace regwave {
namespace {

/// Lower is better. The GPU is as cards usually are: without XNACK, and with ECC.
int misfit(const DeviceImage &image) {
  auto has = [&](const char *text) { return image.targetId.find(text) != std::string::npos; };
  return 2 * (has("xnack+") + has("sramecc-")) + has("generic");
}

} // namespace

ChosenImage chooseImage(const std::vector<DeviceImage> &images, const Gpu *wanted, const std::string &origin) {
  if (images.empty()) throw Error(Status::BadInput, origin + " holds no GPU code");
  std::string holds = origin + " holds code for";
  const DeviceImage *best = nullptr;
  for (const DeviceImage &image : images) {
    for (const Gpu *gpu : gpusRunning(image.targetId)) {
      if (!wanted) wanted = gpu;
      if (gpu == wanted && (!best || misfit(image) < misfit(*best))) best = &image;
    }
    if (holds.find(" " + image.targetId) == std::string::npos) holds += " " + image.targetId;
  }
  if (best) return {*best, *wanted};
  if (wanted) throw Error(Status::BadInput, holds + ", and none for " + std::string(wanted->name));
  holds += ", which cannot be simulated; build it with --offload-arch set to one of";
  for (const Gpu &gpu : allGpus()) holds.append(" ").append(gpu.name);
  throw Error(Status::Unsupported, holds);
}

} // namespace regwave
