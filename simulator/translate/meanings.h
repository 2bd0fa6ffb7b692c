// The bitcode of the instructions' lambdas, read when it is first wanted.
#pragma once

#include "simulator/formula.h"

#include <map>
#include <memory>
#include <string>

namespace llvm {
class BasicBlock;
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace regwave::sim {

/// A lambda that vector code can compute: one with no loop, table or library call on its likely paths.
struct LaneProgram {
  /// Each after its predecessors. Those that only an unlikely branch reaches are left out.
  std::vector<const llvm::BasicBlock *> blocks;
};

/// Whether the source marks this way out of the block as unlikely.
bool isUnlikely(const llvm::BasicBlock &block, unsigned successor);

class Meanings {
public:
  explicit Meanings(llvm::LLVMContext &context);
  ~Meanings();

  /// Null if the lambda has no such form.
  const LaneProgram *find(Meaning meaning);

private:
  struct File {
    std::unique_ptr<llvm::Module> module;
    std::map<std::string_view, llvm::Function *> byType;
  };

  const File &file(std::string_view name);

  llvm::LLVMContext &context;
  std::map<std::string_view, File> files;
  std::map<const char *, std::optional<LaneProgram>> programs;
};

} // namespace regwave::sim
