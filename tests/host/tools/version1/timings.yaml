format: regwave-timings
version: 1
timings:
  - {program: "bin/regwave-bench-micro", arguments: ["--benchmark_filter=^launch/one/iterations:5/manual_time"], milliseconds: 3.100820e-02, group: launch, whole: false}
