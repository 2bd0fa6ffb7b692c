# y = a * x + y
format: regwave-launch
version: 1
kernel: saxpy
grid: 2
workgroup: [4, 1, 1]
arguments:
  - buffer: y
  - buffer: x
  - f32: 2.5
buffers:
  x:
    type: f32
    count: 8
    sequence: {start: 0, step: 2}
  y:
    type: f32
    count: 8
    fill: 1
    expect:
      values: [1, 6, 11, 16, 21, 26, 31, 36]
