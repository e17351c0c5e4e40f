; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=core-avx2 < %s
declare <6 x double> @llvm.vector.interleave3.v6f64(<2 x double>, <2 x double>, <2 x double>)
define void @tile(i8* %memory) {
  %a0 = bitcast i8* %memory to <2 x double>*
  %v0 = load <2 x double>, <2 x double>* %a0, align 4
  %v1 = call <6 x double> @llvm.vector.interleave3.v6f64(<2 x double> %v0, <2 x double> <double 0x7FF0000000000000, double 0xFFF0000000000000>, <2 x double> %v0)
  %a3 = getelementptr i8, i8* %memory, i64 192
  %a4 = bitcast i8* %a3 to <6 x double>*
  store <6 x double> %v1, <6 x double>* %a4, align 64
  ret void
}
