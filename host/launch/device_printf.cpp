#include "host/launch/device_printf.h"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>

namespace regwave {
namespace {

class Arguments {
public:
  explicit Arguments(std::string_view bytes) : rest(bytes) {}

  bool empty() const { return rest.size() < 8; }

  template <class T> T take() {
    T value{};
    rest.copy(reinterpret_cast<char *>(&value), sizeof value);
    skip(8);
    return value;
  }

  std::string takeString() {
    std::string text(rest.substr(0, rest.find('\0')));
    skip(text.size() / 8 * 8 + 8);
    return text;
  }

private:
  void skip(size_t bytes) { rest.remove_prefix(std::min(bytes, rest.size())); }

  std::string_view rest;
};

template <class T> std::string formatted(const std::string &specifier, T value) {
  std::string text(std::max(std::snprintf(nullptr, 0, specifier.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, specifier.c_str(), value);
  return text;
}

/// `written` runs from the % to the conversion. It is rebuilt from known parts, since it comes from the kernel.
std::string convert(std::string_view written, Arguments &arguments) {
  std::string specifier = "%", length;
  for (const char c : written.substr(1, written.size() - 2)) {
    if (c == '*') {
      const int amount = arguments.take<int>();
      // A negative precision counts as none.
      if (amount < 0 && specifier.ends_with('.'))
        specifier.pop_back();
      else
        specifier += std::to_string(amount);
    } else {
      (std::strchr("hljztL", c) ? length : specifier) += c;
    }
  }
  const char conversion = written.back();
  if (conversion == 's') return formatted(specifier + 's', arguments.takeString().c_str());
  if (conversion == 'c') return formatted(specifier + 'c', arguments.take<int>());
  if (conversion == 'p') return formatted(specifier + 'p', arguments.take<void *>());
  if (std::strchr("fFeEgGaA", conversion)) return formatted(specifier + conversion, arguments.take<double>());
  const auto value = arguments.take<long long>();
  if (conversion == 'n') return "";
  if (length.empty() || length == "h" || length == "hh")
    return formatted(specifier + length + conversion, static_cast<int>(value));
  return formatted(specifier + "ll" + conversion, value);
}

} // namespace

std::string formatDeviceMessage(std::string_view message) {
  Arguments arguments(message);
  const std::string format = arguments.takeString();
  std::string text;
  for (size_t at = 0; at < format.size();) {
    const size_t end = format[at] == '%' ? format.find_first_not_of("-+ #0123456789.*hljztL", at + 1) : at;
    if (end == std::string::npos) break;
    const std::string_view piece = std::string_view(format).substr(at, end + 1 - at);
    at = end + 1;
    if (piece == "%%")
      text += '%';
    else if (piece.size() == 1 || !std::strchr("diouxXfFeEgGaAcspn", piece.back()))
      text += piece;
    else if (arguments.empty())
      break;
    else
      text += convert(piece, arguments);
  }
  return text;
}

} // namespace regwave
