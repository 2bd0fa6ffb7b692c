// A YAML document as a checked tree. Every error starts with the file and the line.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace regwave::exec {

struct YamlNode {
  enum class Kind { Scalar, List, Map };

  const std::string *origin;
  unsigned line = 1;
  Kind kind = Kind::Scalar;
  std::string key{}; ///< In its map, or that of the list which holds it.
  std::string scalar{};
  std::vector<YamlNode> children{};

  [[noreturn]] void fail(const std::string &message) const;

  const std::string &text() const;
  /// A lone value counts as a list of one.
  std::span<const YamlNode> items() const;
  std::span<const YamlNode> entries() const;

  /// Null if the map lacks the key.
  const YamlNode *find(std::string_view name) const;
  const YamlNode &operator[](std::string_view name) const;
  /// Refuses any other key, so that a misspelt one is not ignored.
  void allowKeys(const std::vector<std::string_view> &names) const;
};

/// `origin` must outlive the tree. Throws as bad input for anything but one document without aliases.
YamlNode readYaml(std::string_view text, const std::string &origin);

} // namespace regwave::exec
