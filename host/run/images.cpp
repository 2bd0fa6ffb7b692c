#include "host/run/images.h"

#include "support/error.h"

namespace regwave {

const DeviceImage &chooseImage(const std::vector<DeviceImage> &images, const Gpu *wanted, const std::string &origin) {
  if (images.empty()) throw Error(Status::BadInput, origin + " holds no GPU code");
  std::string holds = origin + " holds code for";
  for (const DeviceImage &image : images) {
    const Gpu *gpu = findGpu(image.targetId);
    if (gpu && (!wanted || gpu == wanted)) return image;
    if (holds.find(" " + image.targetId) == std::string::npos) holds += " " + image.targetId;
  }
  if (wanted) throw Error(Status::BadInput, holds + ", and none for " + std::string(wanted->name));
  holds += ", which cannot be simulated; build it with --offload-arch set to one of";
  for (const Gpu &gpu : allGpus()) holds.append(" ").append(gpu.name);
  throw Error(Status::Unsupported, holds);
}

} // namespace regwave
