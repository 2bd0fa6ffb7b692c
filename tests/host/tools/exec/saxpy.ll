target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @saxpy(ptr addrspace(1) %y, ptr addrspace(1) %x, float %a) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, 4
  %i = add i32 %first, %item
  %xi = getelementptr float, ptr addrspace(1) %x, i32 %i
  %yi = getelementptr float, ptr addrspace(1) %y, i32 %i
  %xv = load float, ptr addrspace(1) %xi
  %yv = load float, ptr addrspace(1) %yi
  %sum = call float @llvm.fma.f32(float %a, float %xv, float %yv)
  store float %sum, ptr addrspace(1) %yi
  ret void
}
