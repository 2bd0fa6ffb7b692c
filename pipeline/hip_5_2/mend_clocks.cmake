# Rewrites the text of ROCm 5.2's ockl library, given as FILE.
#
# Its malloc reads the clock in a function that demands s_memrealtime. RDNA3 has no such instruction, so the back end
# deletes that function and leaves calls to address 0. LLVM's generic clocks give the right instruction on every GPU.
file(READ "${FILE}" text)
string(REPLACE "@llvm.amdgcn.s.memrealtime(" "@llvm.readsteadycounter(" text "${text}")
string(REPLACE "@llvm.amdgcn.s.memtime(" "@llvm.readcyclecounter(" text "${text}")
string(REGEX REPLACE "\"target-features\"=\"\\+s-mem(realtime|time-inst)\"" "" text "${text}")
file(WRITE "${FILE}" "${text}")
