// regwave-check: holds one build of a suite kernel to its host reference.
#include "kernels/check.h"
#include "support/error.h"
#include "support/files.h"

#include <cstdio>

namespace regwave::suite {
namespace {

void writeCatalogue(const Path &file) {
  std::vector<SuiteKernel> kernels;
  for (const Registration *entry : registrations()) {
    for (const SuiteKernel &earlier : kernels)
      if (earlier.name == entry->kernel.name) throw Error(Status::BadInput, "two kernels are named " + earlier.name);
    kernels.push_back(entry->kernel);
  }
  writeFile(file, formatCatalogue(kernels));
}

void checkKernel(const std::string &name, const std::string &codeObject) {
  for (const Registration *entry : registrations()) {
    if (entry->kernel.name != name) continue;
    Device device(codeObject, name);
    entry->check(device);
    if (comparedElements() == 0) throw Error(Status::BadInput, "the check of " + name + " compares nothing");
    std::printf("PASS: %zu elements are right\n", comparedElements());
    return;
  }
  throw Error(Status::BadInput, "there is no kernel '" + name + "'; see `regwave suite --list`");
}

} // namespace
} // namespace regwave::suite

int main(int argc, char **argv) {
  using namespace regwave;
  try {
    if (argc != 3) throw Error(Status::BadInput, "usage: regwave-check KERNEL CODE_OBJECT, or --catalogue FILE");
    if (std::string_view(argv[1]) == "--catalogue")
      suite::writeCatalogue(argv[2]);
    else
      suite::checkKernel(argv[1], argv[2]);
    return 0;
  } catch (const Error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return static_cast<int>(error.status);
  }
}
