// Reaches a private member of one of LLVM's classes. An explicit instantiation may name one, and so hand it out:
//
//   struct Sink {
//     friend constexpr auto member(Sink);
//   };
//   template struct Expose<Sink, &TargetPassConfig::PM>;
//   config.*member(Sink()) = &manager;
#pragma once

namespace regwave {
// The friend function must be in the namespace of the tag, which is private to a source file.
namespace {

template <class Tag, auto Member> struct Expose {
  friend constexpr auto member(Tag) { return Member; }
};

} // namespace
} // namespace regwave
