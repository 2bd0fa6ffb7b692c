// The files that people write, as a checked YAML tree. Every error starts with the file and the line.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace regwave {

struct YamlNode {
  enum class Kind { Scalar, List, Map };
  using Words = std::vector<std::string_view>;

  const std::string *origin;
  unsigned line = 1;
  Kind kind = Kind::Scalar;
  std::string key{}; ///< In its map, or that of the list which holds it.
  std::string scalar{};
  std::vector<YamlNode> children{};

  [[noreturn]] void fail(const std::string &message) const;

  const std::string &text() const;
  const std::string &oneOf(const Words &choices) const;
  bool flag() const;
  /// In decimal, even with a 0 in front.
  unsigned wholeNumber(unsigned least, unsigned most) const;
  double number(double least, double most) const;
  /// A lone value counts as a list of one.
  std::span<const YamlNode> items() const;
  std::span<const YamlNode> entries() const;

  /// Null if the map lacks the key.
  const YamlNode *find(std::string_view name) const;
  const YamlNode &operator[](std::string_view name) const;
  /// Refuses any other key, so that a misspelt one is not ignored.
  void allowKeys(const Words &names) const;
};

/// `origin` must outlive the tree. Throws as bad input for anything but one document without aliases, with a `format`
/// key of that value. Throws as unsupported if its `version` key is not `version`.
YamlNode readYaml(std::string_view text, const std::string &origin, std::string_view format, unsigned version);

/// A value that reads back as `text`.
std::string quoteYaml(const std::string &text);

} // namespace regwave
