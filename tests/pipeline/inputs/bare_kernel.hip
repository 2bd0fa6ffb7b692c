// Device code that needs no headers and no libraries. The host's side of a kernel asks only for these declarations.
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

__attribute__((device, noinline)) int triple(int x) { return 3 * x; }

extern "C" __attribute__((global)) void bare(int *data) {
  const int lane = __builtin_amdgcn_workitem_id_x();
  int sum = 0;
  for (int i = 0; i < lane; ++i) sum += triple(data[i]);
  data[lane] = sum;
}
