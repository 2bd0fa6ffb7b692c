; Direct, indirect and mutually recursive calls, whose code depends on the order in which functions are compiled.
; The branch in @even diverges.
target triple = "amdgcn-amd-amdhsa"

define i32 @leaf(i32 %x) noinline {
  %square = mul i32 %x, %x
  ret i32 %square
}

define i32 @even(i32 %x) noinline {
  %done = icmp eq i32 %x, 0
  br i1 %done, label %base, label %step
base:
  ret i32 1
step:
  %less = sub i32 %x, 1
  %rest = call i32 @odd(i32 %less)
  %product = mul i32 %rest, %x
  ret i32 %product
}

define i32 @odd(i32 %x) noinline {
  %rest = call i32 @even(i32 %x)
  %sum = add i32 %rest, %x
  ret i32 %sum
}

define amdgpu_kernel void @calls(ptr addrspace(1) %out, ptr %function) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %direct = call i32 @leaf(i32 %lane)
  %recursive = call i32 @odd(i32 %direct)
  %indirect = call i32 %function(i32 %recursive)
  %sum = add i32 %indirect, %direct
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
