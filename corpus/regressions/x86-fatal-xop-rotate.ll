; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+xop,+avx512vl < %s
define <17 x i8> @conv2d(<17 x i8> %a0) {
  %v0 = call <17 x i8> @llvm.fshr.v17i8(<17 x i8> %a0, <17 x i8> %a0, <17 x i8> <i8 7, i8 7, i8 7, i8 7, i8 7, i8 7, i8 7, i8 7, i8 7, i8 7, i8 7, i8 7, i8 7, i8 7, i8 7, i8 7, i8 7>)
  ret <17 x i8> %v0
}
declare <17 x i8> @llvm.fshr.v17i8(<17 x i8>, <17 x i8>, <17 x i8>)
