// Turns structs into JSON and back without loss, from one list of their fields:
//
//   template <> constexpr auto StoredFields<Point> = [](auto &point, auto field) { field("x", point.x); };
//
// An enumeration is stored as its number, and gives its LastValue.
#pragma once

#include "support/error.h"
#include "support/text.h"

#include "llvm/Support/JSON.h"

namespace regwave::cluster {

template <class Struct> constexpr auto StoredFields = nullptr;
template <class Enum> constexpr auto LastValue = nullptr;

template <class T>
concept Optional = requires(T optional) { optional.has_value(); };
template <class T>
concept Map = requires { typename T::mapped_type; };

template <class T> llvm::json::Value store(const T &value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return asUtf8(value);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, llvm::json::Value>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<int>(value);
  } else if constexpr (Optional<T>) {
    return value ? store(*value) : nullptr;
  } else if constexpr (std::ranges::range<T>) {
    llvm::json::Array elements;
    for (const auto &element : value) {
      if constexpr (Map<T>)
        elements.push_back(llvm::json::Array{store(element.first), store(element.second)});
      else
        elements.push_back(store(element));
    }
    return elements;
  } else {
    llvm::json::Object object;
    StoredFields<T>(value, [&](const char *name, const auto &field) { object[name] = store(field); });
    return object;
  }
}

template <class T> bool load(const llvm::json::Value &stored, T &value);

template <class Range> bool loadElements(const llvm::json::Array &elements, Range &range) {
  if constexpr (Map<Range>) {
    return llvm::all_of(elements, [&](const llvm::json::Value &element) {
      const llvm::json::Array *pair = element.getAsArray();
      typename Range::key_type key{};
      return pair && pair->size() == 2 && load(pair->front(), key) && load(pair->back(), range[key]);
    });
  } else {
    if constexpr (requires { range.resize(0); }) range.resize(elements.size());
    auto next = range.begin();
    return range.size() == elements.size() &&
           llvm::all_of(elements, [&](const llvm::json::Value &element) { return load(element, *next++); });
  }
}

/// False if `stored` is not what store() makes of a T.
template <class T> bool load(const llvm::json::Value &stored, T &value) {
  if constexpr (std::is_same_v<T, llvm::json::Value>) {
    value = stored;
    return true;
  } else if constexpr (std::is_same_v<T, std::string> || std::is_arithmetic_v<T>) {
    llvm::json::Path::Root ignored;
    return fromJSON(stored, value, ignored);
  } else if constexpr (std::is_enum_v<T>) {
    const std::optional<uint64_t> number = stored.getAsUINT64();
    if (!number || *number > static_cast<uint64_t>(LastValue<T>)) return false;
    value = static_cast<T>(*number);
    return true;
  } else if constexpr (Optional<T>) {
    return stored.getAsNull() || load(stored, value.emplace());
  } else if constexpr (std::ranges::range<T>) {
    return stored.getAsArray() && loadElements(*stored.getAsArray(), value);
  } else {
    const llvm::json::Object *object = stored.getAsObject();
    bool isWhole = object;
    StoredFields<T>(value, [&](const char *name, auto &field) {
      isWhole = isWhole && object->get(name) && load(*object->get(name), field);
    });
    return isWhole;
  }
}

/// Throws as bad input, starting with `origin`.
template <class T> T loaded(const llvm::json::Value &stored, const std::string &origin) {
  T value{};
  if (!load(stored, value)) throw Error(Status::BadInput, origin + " is damaged; remove it, and run its shard again");
  return value;
}

} // namespace regwave::cluster
