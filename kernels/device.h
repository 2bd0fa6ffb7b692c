// One kernel of a code object, on whichever device the loaded HIP runtime drives. A failed HIP call throws an Error.
#pragma once

#include <string>
#include <vector>

struct ihipModule_t;
struct ihipModuleSymbol_t;

namespace regwave::suite {

struct Dimensions {
  Dimensions(unsigned x, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}

  unsigned x, y, z;
};

void copyFromDevice(void *to, const void *from, size_t bytes);

/// Device memory, which lives as long as its Device.
template <class T> struct Buffer {
  T *data;
  size_t size;

  std::vector<T> read() const {
    std::vector<T> host(size);
    copyFromDevice(host.data(), data, size * sizeof(T));
    return host;
  }
};

class Device {
public:
  Device(const std::string &codeObject, const std::string &kernel);
  ~Device();
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;

  template <class T> Buffer<T> upload(const std::vector<T> &host) {
    return {static_cast<T *>(allocate(host.data(), host.size() * sizeof(T))), host.size()};
  }

  /// Filled with a pattern, so that an element which the kernel skips is noticed.
  template <class T> Buffer<T> output(size_t size) {
    return {static_cast<T *>(allocate(nullptr, size * sizeof(T))), size};
  }

  /// Runs the kernel to its end. A Buffer is passed as its pointer, anything else as it is.
  template <class... Arguments> void launch(Dimensions grid, Dimensions workgroup, Arguments... arguments) {
    void *values[] = {addressOf(arguments)..., nullptr};
    launchWith(grid, workgroup, values);
  }

private:
  template <class T> static void *addressOf(T &value) { return &value; }
  template <class T> static void *addressOf(Buffer<T> &buffer) { return static_cast<void *>(&buffer.data); }

  void *allocate(const void *contents, size_t bytes);
  void launchWith(Dimensions grid, Dimensions workgroup, void **values);

  ihipModule_t *module = nullptr;
  ihipModuleSymbol_t *function = nullptr;
  std::vector<void *> allocations;
};

} // namespace regwave::suite
