format: regwave-card
version: 1
name: MI300X
gpu: gfx942
based_on: MI300A
integrated: {value: 0, source: It has no CPU cores}
compute_units: {value: 304, source: ROCm's GPU specifications}
memory_gibibytes: {value: 192, source: ROCm's GPU specifications}
dies: {value: 8, source: ROCm's GPU specifications}
l2_bandwidth: {value: 17800, source: "Assumed to be the MI300A's, times 8/6"}
l3_bandwidth: {value: 5500, source: "Assumed to be the MI300A's, times 8/6"}
memory_bandwidth: {value: 4000, source: Assumed to be three quarters of the peak}
