// Overrides virtual functions of an object that LLVM has made, whose class has no header that we could derive from.
//
//   bool isIgnorableUse(const TargetInstrInfo &self, const MachineOperand &use) {
//     return !needsAllLanes(use) && stock<&TargetInstrInfo::isIgnorableUse>(self, use);
//   }
//   overrideVirtual<&TargetInstrInfo::isIgnorableUse, isIgnorableUse>(*subtarget.getInstrInfo());
//
// The object is given a copy of its table of virtual functions, with that entry changed. Other objects of the class
// keep stock's table. This relies on the Itanium C++ ABI, and on the function's class being the object's first base.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

namespace regwave {
namespace virtual_table {

using Entry = void (*)();

void replace(const void *object, size_t index, Entry function);
Entry stockEntry(const void *object, size_t index);

template <class Method> struct Signature;
template <class Result, class Class, class... Arguments> struct Signature<Result (Class::*)(Arguments...)> {
  using Object = Class;
  using Function = Result (*)(Class &, Arguments...);
};
template <class Result, class Class, class... Arguments> struct Signature<Result (Class::*)(Arguments...) const> {
  using Object = const Class;
  using Function = Result (*)(const Class &, Arguments...);
};

/// A pointer to a virtual function begins with the offset of its entry. x86-64 adds 1, which the division drops.
template <class Method> size_t indexOf(Method method) {
  size_t offset = 0;
  std::memcpy(&offset, static_cast<const void *>(&method), sizeof offset);
  return offset / sizeof(Entry);
}

} // namespace virtual_table

template <auto Method> using ObjectOf = typename virtual_table::Signature<decltype(Method)>::Object;
/// The plain function that stands for a method. It takes the object first.
template <auto Method> using OverrideOf = typename virtual_table::Signature<decltype(Method)>::Function;

/// Doing it again is harmless. A method can have only one override.
template <auto Method, OverrideOf<Method> Override> void overrideVirtual(const ObjectOf<Method> &object) {
  virtual_table::replace(&object, virtual_table::indexOf(Method), reinterpret_cast<virtual_table::Entry>(Override));
}

/// Calls the function that the object had before it was overridden.
template <auto Method, class... Arguments> decltype(auto) stock(ObjectOf<Method> &object, Arguments &&...arguments) {
  const virtual_table::Entry entry = virtual_table::stockEntry(&object, virtual_table::indexOf(Method));
  return reinterpret_cast<OverrideOf<Method>>(entry)(object, std::forward<Arguments>(arguments)...);
}

} // namespace regwave
