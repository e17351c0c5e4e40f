; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx2 < %s
define <16 x i1> @t4(<8 x bfloat> %a0) {
  %v0 = call bfloat @llvm.vector.reduce.fadd.v8bf16(bfloat 0xR40C0, <8 x bfloat> %a0)
  %v1 = bitcast bfloat %v0 to <16 x i1>
  ret <16 x i1> %v1
}
declare bfloat @llvm.vector.reduce.fadd.v8bf16(bfloat, <8 x bfloat>)
