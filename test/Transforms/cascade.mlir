// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-outline -o %t
// RUN: ethosu-opt %t --ethosu-cascade | FileCheck %s
// RUN: ethosu-opt %t --ethosu-cascade=optimise=Smallest | FileCheck %s --check-prefixes=CHECK,ROLLING
// RUN: ethosu-opt %t --ethosu-cascade=arena-cache-size=32768 | FileCheck %s --check-prefixes=CHECK,ROLLING
// RUN: not ethosu-opt %t --ethosu-cascade=arena-cache-size=4096 2>&1 | FileCheck %s --check-prefix=TOO-SMALL

// TOO-SMALL: error: the model needs at least {{[0-9]+}} bytes of SRAM, but the limit is 4096

!narrow = tensor<1x32x32x8xi8>
!wide = tensor<1x32x32x64xi8>

// The host and the NPU agree on their tensors. The wide one would take 65,536 bytes.
// CHECK:      @main(%arg0: {{.*}} {ethosu.buffer = [[INPUT:#ethosu.buffer<address = [0-9]+>]]})
// CHECK-NEXT: call @main_npu0(%arg0) {ethosu.buffers = {{\[}}[[OUTPUT:#ethosu.buffer<address = [0-9]+>]]]}
// CHECK:      @main_npu0(%arg0: {{.*}} {ethosu.buffer = [[INPUT]]})
// CHECK:      ethosu.cascade
// CHECK:      ethosu.conv2d
// ROLLING-SAME: rows =
// CHECK-SAME: ethosu.schedule = #ethosu.schedule<stripe = {{.*}}, block =
// CHECK:      ethosu.binary_elementwise add {{.*}} {ethosu.buffers = {{\[}}[[OUTPUT]]], ethosu.schedule
func.func @main(%x: !narrow) -> !narrow {
  %expand = ethosu.constant dense<1> : tensor<64x1x1x8xi8>
  %project = ethosu.constant dense<1> : tensor<8x3x3x64xi8>
  %0 = ethosu.conv2d %x, %expand : (!narrow, tensor<64x1x1x8xi8>) -> !wide
  %1 = ethosu.conv2d %0, %project pad [1, 1, 1, 1] : (!wide, tensor<8x3x3x64xi8>) -> !narrow
  %2 = ethosu.binary_elementwise add %1, %x : (!narrow, !narrow) -> !narrow
  return %2 : !narrow
}
