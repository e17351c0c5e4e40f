; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define <2 x double> @conv2d(<2 x bfloat> %a0) vscale_range(2,16) {
  %v0 = fpext <2 x bfloat> %a0 to <2 x double>
  ret <2 x double> %v0
}
