; RUN: opt -mtriple=aarch64-linux-gnu -mattr=+sve -passes=vector-combine < %s | llc -mtriple=aarch64-linux-gnu -mattr=+sve
; QEMU_CPU: max,sve256=on
define <vscale x 4 x i8> @t51(<vscale x 2 x i16>* %p0) {
  %v0 = load <vscale x 2 x i16>, <vscale x 2 x i16>* %p0
  %v1 = bitcast <vscale x 2 x i16> %v0 to <vscale x 4 x i8>
  ret <vscale x 4 x i8> %v1
}
