; Kernels for which stock's new pipeline lacks a pass, or runs one differently.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @whole_wave(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %lane, 20
  br i1 %low, label %sum, label %end
sum:
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %lane, i32 0)
  %shifted = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %all, i32 273, i32 15, i32 15, i1 false)
  %added = add i32 %all, %shifted
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %added)
  store i32 %result, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

; The accumulator is chosen in VGPR form, and the asm wants it in AGPRs.
define amdgpu_kernel void @accumulator_in_agprs(float %a, float %b) {
  %start = call <4 x float> asm sideeffect "; def $0", "=a"()
  %sum = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %b, <4 x float> %start, i32 0, i32 0, i32 0)
  call void asm sideeffect "; use $0", "a"(<4 x float> %sum)
  ret void
}

define amdgpu_kernel void @common_tails(i32 %choice) {
  %first = icmp eq i32 %choice, 0
  br i1 %first, label %left, label %right
left:
  call void @llvm.amdgcn.s.sleep(i32 1)
  call void @llvm.amdgcn.s.sleep(i32 3)
  call void @llvm.amdgcn.s.sleep(i32 4)
  call void @llvm.amdgcn.s.sleep(i32 5)
  br label %end
right:
  call void @llvm.amdgcn.s.sleep(i32 2)
  call void @llvm.amdgcn.s.sleep(i32 3)
  call void @llvm.amdgcn.s.sleep(i32 4)
  call void @llvm.amdgcn.s.sleep(i32 5)
  br label %end
end:
  ret void
}

define amdgpu_kernel void @unoptimised(ptr addrspace(1) %out, i32 %count) noinline optnone {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %lane, %entry ], [ %next, %loop ]
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 64, ptr addrspace(1) %slot
  %step = load i32, ptr addrspace(1) %slot
  %next = add i32 %i, %step
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

define amdgpu_kernel void @frozen_counter(ptr addrspace(1) %out, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %frozen = freeze i32 %i
  store volatile i32 %frozen, ptr addrspace(1) %out
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}
