; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx512fp16 < %s
define <2 x half> @conv2d(<2 x half> %a0, <2 x half> %a1, <2 x half> %a2) {
  %v0 = fmul fast <2 x half> %a0, %a1
  %v1 = fadd fast <2 x half> %a2, %v0
  ret <2 x half> %v1
}
