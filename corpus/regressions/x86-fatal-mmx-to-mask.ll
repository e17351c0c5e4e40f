; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=znver4 < %s
define <64 x i1> @t6(<1 x i64> %a0) {
  %v0 = call <1 x i64> @llvm.x86.mmx.psll.d(<1 x i64> %a0, <1 x i64> %a0)
  %v1 = bitcast <1 x i64> %v0 to <64 x i1>
  ret <64 x i1> %v1
}
declare <1 x i64> @llvm.x86.mmx.psll.d(<1 x i64>, <1 x i64>)
