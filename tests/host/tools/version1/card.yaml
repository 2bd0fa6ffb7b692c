format: regwave-card
version: 1
name: MI210
gpu: gfx90a
based_on: MI210
workgroup_start_cycles: {value: 3413.639, start: 200.000, source: "Fitted to 1 timings"}
launch_microseconds: {value: 16.315, start: 2.000, source: "Fitted to 1 timings"}
event_microseconds: {value: 12.550, start: 2.000, source: "Fitted to 1 timings"}
