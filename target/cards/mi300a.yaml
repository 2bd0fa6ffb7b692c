version: 1
name: MI300A
gpu: gfx942
based_on: MI210
compute_units: {value: 228, source: ROCm's GPU specifications}
clock_mhz: {value: 2100, source: Assumed to be the peak clock}
memory_clock_mhz: {value: 1300, source: Assumed}
memory_bus_bits: {value: 8192, source: Assumed}
dies: {value: 6, source: ROCm's GPU specifications}
l1_kibibytes: {value: 32, source: ROCm's GPU specifications}
l2_mebibytes: {value: 4, source: ROCm's GPU specifications}
l3_mebibytes: {value: 256, source: ROCm's GPU specifications}
line_bytes: {value: 128, source: Assumed}
memory_latency: {value: 800, source: Assumed}
l2_bandwidth: {value: 14000, source: Assumed}
l3_bandwidth: {value: 6000, source: Assumed}
memory_bandwidth: {value: 4000, source: Assumed}
copy_bandwidth: {value: 50, source: Assumed}
