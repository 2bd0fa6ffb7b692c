# Every key of the format.
format: regwave-launch
version: 1
kernel: "gather"
target: gfx90a
mode: stock
grid: [1]
workgroup: 1
dynamic-lds: 64
cooperative: false
arguments:
  - struct: [{u8: 3}, {buffer: table, offset: 8}, {i16: [-2, 5]}]
  - hex: "0000000000000000 07000000 00000000"
    pointers: [{at: 0, to: out}]
buffers:
  table:
    type: u64
    count: 2
    pointers:
      - {at: 8, to: numbers, offset: 4}
  numbers: {type: i32, address: 0x200000100000, values: [10, -20, 0x1e]}
  noise:
    type: bf16
    count: 4
    random: {seed: 7, min: -1.5, max: 1e2}
    expect: {random: {seed: 7, min: -1.5, max: 100}, ulp: 1, relative: 1e-3, absolute: 0}
  out:
    type: i32
    hex: ffffffff ffffffff ffffffff
    expect: {first: 1, values: [-37, 1]}
variables:
  counter:
    type: u32
    values: [40]
    expect: {fill: 47}
