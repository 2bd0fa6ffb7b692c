// Turns LLVM's error values into regwave's exceptions.
#pragma once

#include "support/error.h"

#include "llvm/Support/Error.h"

namespace regwave {

/// Throws "`context`: LLVM's message" as bad input.
inline void orThrow(llvm::Error error, const llvm::Twine &context) {
  if (error) throw Error(Status::BadInput, (context + ": " + llvm::toString(std::move(error))).str());
}

template <class T> T orThrow(llvm::Expected<T> value, const llvm::Twine &context) {
  orThrow(value.takeError(), context);
  return std::forward<T>(*value);
}

} // namespace regwave
