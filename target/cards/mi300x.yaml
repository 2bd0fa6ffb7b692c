version: 1
name: MI300X
gpu: gfx942
based_on: MI300A
compute_units: {value: 304, source: ROCm's GPU specifications}
dies: {value: 8, source: ROCm's GPU specifications}
