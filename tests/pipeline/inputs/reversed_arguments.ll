; @reverse spills an SGPR into a whole-wave VGPR while its four arguments are live, then passes them on backwards.
target triple = "amdgcn-amd-amdhsa"

declare i32 @callee(i32, i32, i32, i32)

define i32 @reverse(i32 %a, i32 %b, i32 %c, i32 %d) nounwind {
  %scalar = call i32 asm sideeffect "; def $0", "=s"()
  call void asm sideeffect "", "~{s[0:31]},~{s[34:49]},~{s[50:65]},~{s[66:81]},~{s[82:97]},~{s[98:101]},~{vcc}"()
  call void asm sideeffect "; use $0", "s"(i32 %scalar)
  %result = tail call i32 @callee(i32 %d, i32 %c, i32 %b, i32 %a)
  ret i32 %result
}
