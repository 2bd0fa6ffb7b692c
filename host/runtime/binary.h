// The GPU code of one translation unit or module. A program pays for loading only the binaries that it uses.
#pragma once

#include "simulator/module.h"

#include <span>

namespace regwave::hip {

class Binary {
public:
  /// `start` is a bundle or code object, which must stay valid for as long as it may be loaded.
  Binary(const void *start, std::string origin) : start(start), origin(std::move(origin)) {}

  /// The first of its targets that can be simulated.
  const Gpu &preferredGpu() const;
  const sim::Module &load(sim::Memory &memory, const Gpu &gpu);
  /// Null until it is loaded.
  const sim::Module *loaded() const { return module.get(); }
  void unload() { module.reset(); }

  /// Device code reaches a managed variable through a pointer, which loading aims at `storage`.
  void addManagedVariable(const std::string &name, std::span<char> storage) { managed[name] = storage; }
  /// The binary must be loaded.
  std::optional<std::span<char>> findVariable(const std::string &name) const;

private:
  const void *start;
  std::string origin;
  std::map<std::string, std::span<char>> managed;
  std::unique_ptr<sim::Module> module;
};

} // namespace regwave::hip
