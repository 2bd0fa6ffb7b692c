format: regwave-card
version: 1
name: RX9070XT
gpu: gfx1201
based_on: RX7900XTX
compute_units: {value: 32, source: "Assumed, in workgroup processors"}
memory_gibibytes: {value: 16, source: ROCm's GPU specifications}
clock_mhz: {value: 2970, source: Assumed to be the peak clock}
memory_bus_bits: {value: 256, source: Assumed}
l2_mebibytes: {value: 8, source: Assumed}
l3_mebibytes: {value: 64, source: Assumed}
l3_bandwidth: {value: 2000, source: Assumed}
memory_bandwidth: {value: 580, source: Assumed to be nine tenths of the peak}
