// Prints the target and the name of the first GPU of the system's HIP runtime, on a line each. It is a program of its
// own so that a runtime which crashes or cannot load does not take `regwave` with it.
#include <hip/hip_runtime_api.h>

#include <cstdio>

int main() {
  int count = 0;
  hipDeviceProp_t device;
  hipError_t error = hipGetDeviceCount(&count);
  if (error == hipSuccess) error = hipGetDeviceProperties(&device, 0);
  if (error != hipSuccess) {
    std::fprintf(stderr, "the HIP runtime answers %s\n", hipGetErrorName(error));
    return 1;
  }
  std::printf("%s\n%s\n", device.gcnArchName, device.name);
}
