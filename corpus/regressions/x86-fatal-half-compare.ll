; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx512vl < %s
define <9 x half> @conv2d(<9 x half> %a0, <9 x half> %a1) {
  %v0 = fcmp ogt <9 x half> %a0, %a1
  %v1 = sitofp <9 x i1> %v0 to <9 x half>
  ret <9 x half> %v1
}
