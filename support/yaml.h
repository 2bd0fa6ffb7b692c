// Reads a file that people write into a struct that has llvm::yaml::MappingTraits.
#pragma once

#include "support/error.h"

#include "llvm/Support/YAMLTraits.h"

namespace regwave {

/// Throws "`origin`:LINE: the first problem" as bad input.
template <class Document> Document parseYaml(llvm::StringRef text, const std::string &origin) {
  std::string problem;
  auto keepFirst = [](const llvm::SMDiagnostic &diagnostic, void *context) {
    auto &kept = *static_cast<std::string *>(context);
    if (kept.empty()) kept = std::to_string(diagnostic.getLineNo()) + ": " + diagnostic.getMessage().str();
  };
  llvm::yaml::Input input(text, nullptr, keepFirst, &problem);
  Document document;
  input >> document;
  if (!problem.empty()) throw Error(Status::BadInput, origin + ":" + problem);
  if (input.error() || !document.version) throw Error(Status::BadInput, origin + " is empty, or has no version");
  return document;
}

/// Maps the `version` key. False, with the error set, unless it is `known`.
inline bool mapVersion(llvm::yaml::IO &io, unsigned &version, unsigned known) {
  io.mapRequired("version", version);
  // An empty document has no node to put an error on.
  if (version && version != known) io.setError("this regwave reads version " + llvm::Twine(known) + " of the format");
  return version == known;
}

} // namespace regwave
