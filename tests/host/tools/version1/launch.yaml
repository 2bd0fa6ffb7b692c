format: regwave-launch
version: 1
kernel: _Z11followLinks6Inputs
target: gfx942
grid: [1, 1, 1]
workgroup: [1, 1, 1]
dynamic-lds: 64
arguments:
  - hex: "00400000002000007401ebdb44560000"
    pointers:
      - {at: 0, to: "buffer 2", offset: 0}
      - {at: 8, to: "buffer 3", offset: 0}
buffers:
  "buffer 1":
    type: u32
    address: 0x200000000000
    count: 64
    values: [0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0]
    expect:
      count: 64
      values: [0, 0, 0, 0, 0, 5007, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0]
  "managed variable shared":
    type: u32
    address: 0x200000002000
    count: 1
    values: [4000]
    expect:
      count: 1
      values: [4000]
  "buffer 2":
    type: u32
    address: 0x200000004000
    count: 64
    values: [20, 8192, 23280, 12288, 11784, 12288, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0, 0, 0, 0]
    pointers:
      - {at: 8, to: counter, offset: 0}
      - {at: 16, to: _Z5weighiiii, offset: 0}
    expect:
      count: 64
      values: [20, 8192, 23280, 12288, 11784, 12288, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0, 0, 0]
      pointers:
        - {at: 8, to: counter, offset: 0}
        - {at: 16, to: _Z5weighiiii, offset: 0}
  "buffer 3":
    type: u32
    count: 1
    values: [1]
    expect:
      count: 1
      values: [1]
variables:
  weights:
    type: u32
    count: 2
    values: [0, 300]
    expect:
      count: 2
      values: [0, 300]
  counter:
    type: u32
    count: 1
    values: [20]
    expect:
      count: 1
      values: [20]
  shared:
    type: u32
    count: 2
    values: [8192, 8192]
    expect:
      count: 2
      values: [8192, 8192]
