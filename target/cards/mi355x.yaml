format: regwave-card
version: 1
name: MI355X
gpu: gfx950
based_on: MI300X
compute_units: {value: 256, source: ROCm's GPU specifications}
memory_gibibytes: {value: 288, source: ROCm's GPU specifications}
clock_mhz: {value: 2400, source: Assumed to be the peak clock}
memory_clock_mhz: {value: 2000, source: Assumed}
lds_banks: {value: 64, source: The CDNA4 manual}
l3_bandwidth: {value: 7000, source: Assumed}
memory_bandwidth: {value: 6000, source: Assumed to be three quarters of the peak}
