format: regwave-card
version: 1
name: MI300A
gpu: gfx942
based_on: MI210
compute_units: {value: 228, source: ROCm's GPU specifications}
memory_gibibytes: {value: 128, source: ROCm's GPU specifications}
integrated: {value: 1, source: Its CPU cores and its GPU share one memory}
clock_mhz: {value: 2100, source: Assumed to be the peak clock}
memory_clock_mhz: {value: 1300, source: Assumed}
memory_bus_bits: {value: 8192, source: Assumed}
dies: {value: 6, source: ROCm's GPU specifications}
l1_kibibytes: {value: 32, source: ROCm's GPU specifications}
l2_mebibytes: {value: 4, source: ROCm's GPU specifications}
l3_mebibytes: {value: 256, source: ROCm's GPU specifications}
line_bytes: {value: 128, source: Assumed}
# Fitted by `regwave calibrate` to the times in sarchlab/mgpusim. Each start was assumed.
workgroup_start_cycles: {value: 180.9, start: 200, source: Fitted}
dependent_cycles: {value: 15.79, start: 16, source: Fitted}
scalar_latency: {value: 33.14, start: 50, source: Fitted}
l1_latency: {value: 98.08, start: 125, source: Fitted}
l2_latency: {value: 345.1, start: 237, source: Fitted}
l3_latency: {value: 508.9, start: 570, source: Fitted}
memory_latency: {value: 1150, start: 800, source: Fitted}
store_latency: {value: 284.6, start: 370, source: Fitted}
l2_bandwidth: {value: 13333, start: 14000, source: Fitted}
l3_bandwidth: {value: 4121, start: 6000, source: Fitted}
memory_bandwidth: {value: 1785, start: 4000, source: Fitted}
copy_bandwidth: {value: 23.25, start: 50, source: Fitted}
dispatch_nanoseconds: {value: 0.487, start: 1, source: Fitted}
launch_microseconds: {value: 1.635, start: 2, source: Fitted}
event_microseconds: {value: 2.33, start: 2, source: Fitted}
copy_microseconds: {value: 14.99, start: 10, source: Fitted}
