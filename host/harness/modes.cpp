#include "host/harness/modes.h"

#include "support/error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace regwave {
namespace {

/// Each is named for the allocators of its SGPR, whole-wave and VGPR phases.
void addAllocatorModes(std::vector<Mode> &modes, const std::string &level) {
  const std::string baseline = "stock" + level, allocators[] = {"greedy", "fast"};
  modes.push_back({baseline, baseline, "allocators", {level, "--regwave=stock"}});
  for (const std::string &sgpr : allocators)
    for (const std::string &wwm : allocators)
      for (const std::string &vgpr : allocators)
        modes.push_back({sgpr + "-" + wwm + "-" + vgpr + level,
                         baseline,
                         "allocators",
                         {level, "-mllvm", "-verify-machineinstrs", "-sgpr-regalloc-npm=" + sgpr,
                          "-wwm-regalloc-npm=" + wwm, "-vgpr-regalloc-npm=" + vgpr}});
}

std::vector<Mode> makeModes() {
  std::vector<Mode> modes{
      {"stock", "stock", "", {"--regwave=stock"}},
      {"regwave", "stock", "", {}},
      {"stock-fast-wwm",
       "stock",
       "",
       {"--regwave=stock", "-mllvm", "-sgpr-regalloc=fast", "-mllvm", "-wwm-regalloc=fast"},
       /*miscompiles=*/true},
  };
  for (const std::string form : {"auto", "vgpr", "agpr"})
    modes.push_back({"mfma-" + form, "stock", "mfma", {"--regwave=mfma", "-regwave-mfma-form=" + form}});
  for (const std::string level : {"-O0", "-O2"}) addAllocatorModes(modes, level);
  // The basic allocator exists only in the legacy pipeline, which cannot run it at -O0.
  modes.push_back({"basic-O2",
                   "stock-O2",
                   "allocators",
                   {"-O2", "-mllvm", "-verify-machineinstrs", "-mllvm", "-sgpr-regalloc=basic", "-mllvm",
                    "-wwm-regalloc=basic", "-mllvm", "-vgpr-regalloc=basic"}});
  return modes;
}

std::string knownNames() {
  llvm::SetVector<llvm::StringRef> names;
  for (const Mode &mode : allModes()) names.insert(mode.group.empty() ? mode.name : mode.group);
  return llvm::join(names, ", ");
}

} // namespace

std::span<const Mode> allModes() {
  static const std::vector<Mode> modes = makeModes();
  return modes;
}

Modes soundModes() {
  Modes modes;
  for (const Mode &mode : allModes())
    if (!mode.miscompiles) modes.push_back(&mode);
  return modes;
}

Modes selectModes(std::span<const std::string> names) {
  llvm::SetVector<const Mode *> selected;
  for (const std::string &name : names) {
    bool isKnown = false;
    for (const Mode &mode : allModes()) {
      if (name.empty() || (name != mode.name && name != mode.group)) continue;
      isKnown = true;
      selected.insert(&*llvm::find_if(allModes(), [&](const Mode &other) { return other.name == mode.baseline; }));
      selected.insert(&mode);
    }
    if (!isKnown)
      throw Error(Status::BadInput,
                  "unknown mode '" + name + "'; use " + knownNames() + ", or another from `regwave suite --list`");
  }
  return {selected.begin(), selected.end()};
}

} // namespace regwave
