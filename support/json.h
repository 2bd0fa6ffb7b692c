// Writes JSON whose keys keep the order in which they are given.
#pragma once

#include "llvm/Support/JSON.h"

namespace regwave {

/// One object, indented, with a newline after it.
inline std::string formatJsonObject(llvm::function_ref<void(llvm::json::OStream &)> writeAttributes) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream json(stream, /*IndentSize=*/2);
  json.object([&] { writeAttributes(json); });
  return text + "\n";
}

/// An attribute that is an array, with an object for each element of `range`.
template <class Range, class Write>
void writeObjects(llvm::json::OStream &json, llvm::StringRef key, Range &&range, Write write) {
  json.attributeArray(key, [&] {
    for (const auto &element : range) json.object([&] { write(element); });
  });
}

} // namespace regwave
