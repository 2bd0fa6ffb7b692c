; At -O0 the greedy allocator spilled a value of this fuzzed kernel before EXEC was restored. The expected results are
; those of the host reference.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k117(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias readonly %in, i32 %p, i32 %q) convergent nounwind "amdgpu-flat-work-group-size"="1,128" "amdgpu-agpr-alloc"="0" "amdgpu-num-vgpr"="12" {
entry:
  %v1 = call i32 @llvm.amdgcn.workitem.id.x()
  %v2i = and i32 %v1, 511
  %v2p = getelementptr inbounds [1 x i32], ptr addrspace(1) %in, i32 %v2i, i32 69
  %v2 = load i32, ptr addrspace(1) %v2p, align 4
  %v3a = and i32 %v2, 8
  %v3 = icmp eq i32 %v3a, 0
  %v4b = call i64 @llvm.amdgcn.ballot.i64(i1 %v3)
  %v4h = lshr i64 %v4b, 32
  %v4s = add i64 %v4b, %v4h
  %v4 = trunc i64 %v4s to i32
  %v5 = urem i32 %q, 4
  br label %b6
b6:
  %v8 = phi i32 [ %v4, %entry ], [ %q, %b13 ]
  %v9 = phi i32 [ %v4, %entry ], [ %v44, %b13 ]
  %v10 = phi i32 [ %v4, %entry ], [ %v9, %b13 ]
  %v11 = phi i32 [ 0, %entry ], [ %v45, %b13 ]
  %v12 = phi i32 [ %v2, %entry ], [ %v52, %b13 ]
  %v14a = xor i32 %v12, 1584671783
  %v14 = add i32 %v14a, %q
  %v15a = and i32 %v12, 7
  %v15 = icmp eq i32 %v15a, 0
  br i1 %v15, label %b16, label %b17
b16:
  %v21 = urem i32 %p, 4
  br label %b22
b22:
  %v24 = phi i32 [ %v4, %b16 ], [ %v28, %b22 ]
  %v25 = phi i32 [ 0, %b16 ], [ %v29, %b22 ]
  %v26 = phi i32 [ %v12, %b16 ], [ %v32, %b22 ]
  %v27 = xor i32 %v10, 62
  %v28 = add i32 %v24, %v10
  %v29 = add i32 %v25, 1
  %v30 = add i32 %v26, %v27
  %v31 = xor i32 %v30, %v24
  %v32 = add i32 %v31, %v25
  %v33 = icmp uge i32 %v25, %v21
  br i1 %v33, label %b23, label %b22
b23:
  %v34 = phi i32 [ %v28, %b22 ]
  %v35 = phi i32 [ %v29, %b22 ]
  %v36 = phi i32 [ %v32, %b22 ]
  %v37 = add i32 %v14, %v9
  %v38 = call i32 @llvm.fshl.i32(i32 %v36, i32 %v36, i32 7)
  %v39 = xor i32 %v38, %v34
  br label %b18
b17:
  %v40a = and i32 %v1, 3
  %v40 = icmp eq i32 %v40a, 0
  %v41b = call i64 @llvm.amdgcn.ballot.i64(i1 %v40)
  %v41h = lshr i64 %v41b, 32
  %v41s = add i64 %v41b, %v41h
  %v41 = trunc i64 %v41s to i32
  %v42 = add i32 %v14, %v41
  %v43 = add i32 %v12, %v41
  br label %b18
b18:
  %v19 = phi i32 [ %v37, %b23 ], [ %v42, %b17 ]
  %v20 = phi i32 [ %v39, %b23 ], [ %v43, %b17 ]
  %v44 = add i32 %v9, %v11
  %v45 = add i32 %v11, 1
  %v46 = xor i32 %v20, %v19
  %v47 = add i32 %v46, %v14
  %v48 = call i32 @llvm.fshl.i32(i32 %v47, i32 %v47, i32 7)
  %v49 = xor i32 %v48, %v10
  %v50 = add i32 %v49, %v9
  %v51 = xor i32 %v50, %v8
  %v52 = add i32 %v51, %v11
  %v53a = and i32 %v1, 4
  %v53 = icmp eq i32 %v53a, 0
  br i1 %v53, label %b7, label %b13
b13:
  %v54 = icmp uge i32 %v11, %v5
  br i1 %v54, label %b7, label %b6
b7:
  %v55 = phi i32 [ %q, %b18 ], [ %q, %b13 ]
  %v56 = phi i32 [ %v44, %b18 ], [ %v44, %b13 ]
  %v57 = phi i32 [ %v9, %b18 ], [ %v9, %b13 ]
  %v58 = phi i32 [ %v45, %b18 ], [ %v45, %b13 ]
  %v59 = phi i32 [ %v52, %b18 ], [ %v52, %b13 ]
  %v60a = and i32 %v56, 3
  %v60 = icmp eq i32 %v60a, 0
  %v61 = zext i1 %v60 to i32
  %v62 = call i32 @llvm.fshl.i32(i32 %v59, i32 %v59, i32 7)
  %v63 = xor i32 %v62, %v61
  %v64 = mul i32 %v56, -976029886
  %v65 = add i32 %v63, %v64
  %v66 = mul i32 %v1, 230010053
  %v67 = xor i32 %v65, %v66
  %v68 = mul i32 %v56, 2098288059
  %v69 = add i32 %v67, %v68
  %v70 = mul i32 %v1, -1537694284
  %v71 = call i32 @llvm.fshl.i32(i32 %v69, i32 %v69, i32 7)
  %v72 = xor i32 %v71, %v70
  %v73 = mul i32 %v56, 1061397158
  %v74 = add i32 %v72, %v73
  %v75 = mul i32 %v1, 1506643518
  %v76 = xor i32 %v74, %v75
  %v77 = mul i32 %v56, 23565799
  %v78 = add i32 %v76, %v77
  %v79 = mul i32 %v1, 467730032
  %v80 = call i32 @llvm.fshl.i32(i32 %v78, i32 %v78, i32 7)
  %v81 = xor i32 %v80, %v79
  %v82 = mul i32 %v56, -172945498
  %v83 = add i32 %v81, %v82
  %v84 = mul i32 %v1, -638544286
  %v85 = xor i32 %v83, %v84
  %v86 = mul i32 %v56, 180253913
  %v87 = add i32 %v85, %v86
  %v88 = mul i32 %v1, -402884904
  %v89 = call i32 @llvm.fshl.i32(i32 %v87, i32 %v87, i32 7)
  %v90 = xor i32 %v89, %v88
  %v91a = and i32 %v56, 96
  %v91 = icmp eq i32 %v91a, 0
  %v92 = zext i1 %v91 to i32
  %v93 = add i32 %v90, %v92
  %v94 = mul i32 %v1, -873332492
  %v95 = xor i32 %v93, %v94
  %v96 = mul i32 %v56, -48761507
  %v97 = add i32 %v95, %v96
  %v98 = mul i32 %v1, -1884282882
  %v99 = call i32 @llvm.fshl.i32(i32 %v97, i32 %v97, i32 7)
  %v100 = xor i32 %v99, %v98
  %v101a = and i32 %v56, 16
  %v101 = icmp eq i32 %v101a, 0
  %v102 = zext i1 %v101 to i32
  %v103 = add i32 %v100, %v102
  %v104 = mul i32 %v1, -662996284
  %v105 = xor i32 %v103, %v104
  %v106 = call i32 @llvm.fshl.i32(i32 %v4, i32 -740715470, i32 11)
  %v107 = add i32 %v105, %v106
  %v108 = mul i32 %v1, 2090818273
  %v109 = call i32 @llvm.fshl.i32(i32 %v107, i32 %v107, i32 7)
  %v110 = xor i32 %v109, %v108
  %v111 = mul i32 %v56, 828737562
  %v112 = add i32 %v110, %v111
  %v113 = mul i32 %v1, -969938080
  %v114 = xor i32 %v112, %v113
  %v115 = urem i32 %v84, 4
  br label %b116
b116:
  %v118 = phi i32 [ 0, %b7 ], [ %v122, %b116 ]
  %v119 = phi i32 [ %v114, %b7 ], [ %v121, %b116 ]
  %v120i = and i32 %v119, 511
  %v120p = getelementptr inbounds [1 x i32], ptr addrspace(1) %in, i32 %v120i, i32 373
  %v120 = load i32, ptr addrspace(1) %v120p, align 4
  %v121 = add i32 %v119, %v120
  %v122 = add i32 %v118, 1
  %v123 = icmp uge i32 %v118, %v115
  br i1 %v123, label %b117, label %b116
b117:
  %v124 = phi i32 [ %v122, %b116 ]
  %v125 = phi i32 [ %v121, %b116 ]
  %v126 = call i32 @llvm.fshl.i32(i32 %v125, i32 %v125, i32 7)
  %v127 = xor i32 %v126, %v113
  %v128 = add i32 %v127, %v111
  %v129 = xor i32 %v128, %v108
  %v130 = add i32 %v129, %v106
  %v131 = call i32 @llvm.fshl.i32(i32 %v130, i32 %v130, i32 7)
  %v132 = xor i32 %v131, %v104
  %v133 = zext i1 %v101 to i32
  %v134 = add i32 %v132, %v133
  %v135 = xor i32 %v134, %v98
  %v136 = add i32 %v135, %v96
  %v137 = call i32 @llvm.fshl.i32(i32 %v136, i32 %v136, i32 7)
  %v138 = xor i32 %v137, %v94
  %v139 = zext i1 %v91 to i32
  %v140 = add i32 %v138, %v139
  %v141 = xor i32 %v140, %v88
  %v142 = add i32 %v141, %v86
  %v143 = call i32 @llvm.fshl.i32(i32 %v142, i32 %v142, i32 7)
  %v144 = xor i32 %v143, %v84
  %v145 = add i32 %v144, %v82
  %v146 = xor i32 %v145, %v79
  %v147 = add i32 %v146, %v77
  %v148 = call i32 @llvm.fshl.i32(i32 %v147, i32 %v147, i32 7)
  %v149 = xor i32 %v148, %v75
  %v150 = add i32 %v149, %v73
  %v151 = xor i32 %v150, %v70
  %v152 = add i32 %v151, %v68
  %v153 = call i32 @llvm.fshl.i32(i32 %v152, i32 %v152, i32 7)
  %v154 = xor i32 %v153, %v66
  %v155 = add i32 %v154, %v64
  %v156 = zext i1 %v60 to i32
  %v157 = xor i32 %v155, %v156
  %v158a = and i32 %q, 28
  %v158 = icmp eq i32 %v158a, 0
  br i1 %v158, label %b159, label %b160
b159:
  %v165 = urem i32 %p, 4
  br label %b166
b166:
  %v168 = phi i32 [ %v4, %b159 ], [ %v194, %b173 ]
  %v169 = phi i32 [ %v56, %b159 ], [ %v169, %b173 ]
  %v170 = phi i32 [ %v55, %b159 ], [ %v2, %b173 ]
  %v171 = phi i32 [ 0, %b159 ], [ %v195, %b173 ]
  %v172 = phi i32 [ %v157, %b159 ], [ %v203, %b173 ]
  %v174 = urem i32 %p, 4
  br label %b175
b175:
  %v177 = phi i32 [ %v57, %b166 ], [ %v57, %b175 ]
  %v178 = phi i32 [ %v169, %b166 ], [ %v182, %b175 ]
  %v179 = phi i32 [ 0, %b166 ], [ %v183, %b175 ]
  %v180 = phi i32 [ %v172, %b166 ], [ %v188, %b175 ]
  %v181 = sub i32 %v171, %q
  %v182 = add i32 %v178, %v179
  %v183 = add i32 %v179, 1
  %v184 = add i32 %v180, %v181
  %v185 = call i32 @llvm.fshl.i32(i32 %v184, i32 %v184, i32 7)
  %v186 = xor i32 %v185, %v178
  %v187 = add i32 %v186, %v177
  %v188 = xor i32 %v187, %v179
  %v189 = icmp uge i32 %v179, %v174
  br i1 %v189, label %b176, label %b175
b176:
  %v190 = phi i32 [ %v57, %b175 ]
  %v191 = phi i32 [ %v182, %b175 ]
  %v192 = phi i32 [ %v183, %b175 ]
  %v193 = phi i32 [ %v188, %b175 ]
  %v194 = add i32 %v168, %v4
  %v195 = add i32 %v171, 1
  %v196 = add i32 %v193, %v191
  %v197 = call i32 @llvm.fshl.i32(i32 %v196, i32 %v196, i32 7)
  %v198 = xor i32 %v197, %v190
  %v199 = add i32 %v198, %v170
  %v200 = xor i32 %v199, %v169
  %v201 = add i32 %v200, %v168
  %v202 = call i32 @llvm.fshl.i32(i32 %v201, i32 %v201, i32 7)
  %v203 = xor i32 %v202, %v171
  %v204a = and i32 %v1, 64
  %v204 = icmp eq i32 %v204a, 0
  br i1 %v204, label %b167, label %b173
b173:
  %v205 = icmp uge i32 %v171, %v165
  br i1 %v205, label %b167, label %b166
b167:
  %v206 = phi i32 [ %v194, %b176 ], [ %v194, %b173 ]
  %v207 = phi i32 [ %v169, %b176 ], [ %v169, %b173 ]
  %v208 = phi i32 [ %v2, %b176 ], [ %v2, %b173 ]
  %v209 = phi i32 [ %v195, %b176 ], [ %v195, %b173 ]
  %v210 = phi i32 [ %v203, %b176 ], [ %v203, %b173 ]
  %v211 = add i32 %v57, %p
  %v212 = add i32 %v210, %v208
  %v213 = xor i32 %v212, %v207
  %v214 = add i32 %v213, %v206
  br label %b161
b160:
  %v215 = add i32 %v57, %v55
  br label %b161
b161:
  %v162 = phi i32 [ %v208, %b167 ], [ %v57, %b160 ]
  %v163 = phi i32 [ %v211, %b167 ], [ %v215, %b160 ]
  %v164 = phi i32 [ %v214, %b167 ], [ %v157, %b160 ]
  %v216 = call i32 @llvm.fshl.i32(i32 %v164, i32 %v164, i32 7)
  %v217 = xor i32 %v216, %v163
  %v218 = add i32 %v217, %v162
  %v219 = xor i32 %v218, %v57
  %v220 = add i32 %v219, %v56
  %v221 = call i32 @llvm.fshl.i32(i32 %v220, i32 %v220, i32 7)
  %v222 = xor i32 %v221, %v55
  %v223 = add i32 %v222, %v4
  %v224 = xor i32 %v223, %v2
  %v225p = getelementptr inbounds [128 x i32], ptr addrspace(1) %out, i32 0, i32 %v1
  store i32 %v224, ptr addrspace(1) %v225p
  ret void
}

