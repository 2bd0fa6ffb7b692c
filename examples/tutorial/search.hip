// Finds the DNA read that is closest to a query, by edit distance. It has two faults, which docs/tutorial.md mends.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define CHECK(call) ((call) == hipSuccess ? void() : abort())

constexpr int MaxLength = 48, Reads = 4096, BlockSize = 256;

// Each thread takes one read. Letter i of read r is at reads[i * Reads + r].
__global__ __launch_bounds__(BlockSize) void editDistance(const char *query, const char *reads, int length, int *out) {
  __shared__ char letters[MaxLength];
  if (threadIdx.x < length) letters[threadIdx.x] = query[threadIdx.x];

  const int read = blockIdx.x * BlockSize + threadIdx.x;
  int row[MaxLength + 1];
  for (int j = 0; j <= length; ++j) row[j] = j;
  for (int i = 0; i < length; ++i) {
    const char letter = reads[i * Reads + read];
    int diagonal = i, left = i + 1;
    for (int j = 1; j <= length; ++j) {
      const int above = row[j];
      row[j] = left = min(diagonal + (letter != letters[j - 1]), min(above, left) + 1);
      diagonal = above;
    }
  }
  out[read] = row[length];
}

int main() {
  const char query[] = "GATTACAGGCTTAACGTCCATGAGTTCAGCATCGGATACC";
  const int length = strlen(query);

  // The reads are random, except that read 1234 is the query with two letters changed.
  static char reads[MaxLength][Reads];
  for (int i = 0; i < length; ++i) {
    for (int read = 0; read < Reads; ++read) reads[i][read] = "ACGT"[rand() % 4];
    reads[i][1234] = i == 5 || i == 20 ? 'N' : query[i];
  }

  char *deviceQuery, *deviceReads;
  int *deviceDistances, *distances;
  hipStream_t stream;
  CHECK(hipMalloc(&deviceQuery, length));
  CHECK(hipMalloc(&deviceReads, sizeof reads));
  CHECK(hipMalloc(&deviceDistances, Reads * sizeof(int)));
  CHECK(hipHostMalloc(&distances, Reads * sizeof(int)));
  CHECK(hipStreamCreate(&stream));

  CHECK(hipMemcpy(deviceQuery, query, length, hipMemcpyHostToDevice));
  CHECK(hipMemcpy(deviceReads, reads, sizeof reads, hipMemcpyHostToDevice));
  editDistance<<<Reads / BlockSize, BlockSize, 0, stream>>>(deviceQuery, deviceReads, length, deviceDistances);
  CHECK(hipMemcpyAsync(distances, deviceDistances, Reads * sizeof(int), hipMemcpyDeviceToHost, stream));

  int best = 0;
  for (int read = 1; read < Reads; ++read)
    if (distances[read] < distances[best]) best = read;
  printf("read %d is closest, at distance %d\n", best, distances[best]);
}
