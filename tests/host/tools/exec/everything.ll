; The kernel of everything.yaml.
target triple = "amdgcn-amd-amdhsa"

@counter = addrspace(1) global i32 0
@lds = external addrspace(3) global [0 x i32]

define amdgpu_kernel void @gather({ i8, ptr, [2 x i16] } %in, { ptr, i32 } %to) {
  %three = extractvalue { i8, ptr, [2 x i16] } %in, 0
  %entry = extractvalue { i8, ptr, [2 x i16] } %in, 1
  %five = extractvalue { i8, ptr, [2 x i16] } %in, 2, 1
  %out = extractvalue { ptr, i32 } %to, 0
  %seven = extractvalue { ptr, i32 } %to, 1

  ; out[1] = 2 * *table[1] + 3
  %number = load ptr, ptr %entry
  %value = load i32, ptr %number
  %twice = mul i32 %value, 2
  %addend = zext i8 %three to i32
  %sum = add i32 %twice, %addend
  %second = getelementptr i32, ptr %out, i32 1
  store i32 %sum, ptr %second

  ; out[2] = 5 - 4, by way of the last dword of LDS
  %last = getelementptr i32, ptr addrspace(3) @lds, i32 15
  %wide = sext i16 %five to i32
  store volatile i32 %wide, ptr addrspace(3) %last
  %back = load volatile i32, ptr addrspace(3) %last
  %one = sub i32 %back, 4
  %third = getelementptr i32, ptr %out, i32 2
  store i32 %one, ptr %third

  %old = atomicrmw add ptr addrspace(1) @counter, i32 %seven monotonic
  ret void
}
