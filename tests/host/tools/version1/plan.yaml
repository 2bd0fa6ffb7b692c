# For regwave-hipcc --plan. A launch with a larger workgroup than a kernel's launch_bound fails.
format: regwave-plan
version: 1
kernels:
  - name: "heavy(float*, int)"
    target: gfx942
    launch_bound: 128
    passes: []
  - name: "light(float*)"
    target: gfx942
    passes: []
  - name: "nosy(float*, int)"
    target: gfx942
    passes: []
