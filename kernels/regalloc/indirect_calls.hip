// An interpreter that dispatches through a table of functions. Each lane runs its own program, so one call has several
// targets in a wave.
#include "kernels/device_code.h"

struct Machine {
  uint32_t accumulator, spare;
};

using Operation = Machine (*)(Machine, uint32_t operand);

__device__ Machine add(Machine m, uint32_t operand) { return {m.accumulator + operand, m.spare}; }
__device__ Machine multiply(Machine m, uint32_t operand) { return {m.accumulator * (operand | 1), m.spare}; }
__device__ Machine exchange(Machine m, uint32_t operand) { return {m.spare ^ operand, m.accumulator}; }

__device__ Machine repeat(Machine m, uint32_t operand) {
  for (unsigned i = 0; i < operand % 4; ++i) m.spare += m.accumulator >> i;
  return m;
}

__device__ Operation operations[] = {add, multiply, exchange, repeat};

/// Instruction i of a work-item is at i * items + item: two bits of operation below the operand.
extern "C" __global__ __launch_bounds__(256) void indirect_calls(uint32_t *__restrict__ results,
                                                                 const uint32_t *__restrict__ programs, unsigned length,
                                                                 unsigned items) {
  const unsigned item = globalIndex();
  Machine machine{item, 0};
  for (unsigned i = 0; i < length; ++i) {
    const uint32_t instruction = programs[i * items + item];
    machine = operations[instruction % 4](machine, instruction / 4);
  }
  results[item] = machine.accumulator - machine.spare;
}
