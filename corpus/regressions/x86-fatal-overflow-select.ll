; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx512f < %s
define <8 x i16> @tile(<8 x i16> %a0, <8 x i16> %a1, <8 x i16> %a2) {
  %v0 = call { <8 x i16>, <8 x i1> } @llvm.umul.with.overflow.v8i16(<8 x i16> %a0, <8 x i16> <i16 512, i16 512, i16 512, i16 512, i16 512, i16 512, i16 512, i16 512>)
  %v1 = extractvalue { <8 x i16>, <8 x i1> } %v0, 1
  %v2 = select <8 x i1> %v1, <8 x i16> %a2, <8 x i16> %a1
  ret <8 x i16> %v2
}
declare { <8 x i16>, <8 x i1> } @llvm.umul.with.overflow.v8i16(<8 x i16>, <8 x i16>)
