; Straight after selection at -O0, the vector is in a register class that the insertion may not take.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @insert(ptr addrspace(1) %out, <2 x i32> %vector) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %changed = insertelement <2 x i32> %vector, i32 %item, i32 %item
  store <2 x i32> %changed, ptr addrspace(1) %out
  ret void
}
