// RUN: ethosu-opt %s --ethosu-pipeline=accelerator-config=ethos-u85-256 \
// RUN:   | ethosu-translate --emit-command-stream -o %t
// RUN: ethosu-translate --import-command-stream --accelerator-config=ethos-u85-256 %t -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: ethosu-translate --emit-command-stream %t.mlir | cmp - %t

// RUN: head -c 8 %t | not ethosu-translate --import-command-stream --accelerator-config=ethos-u85-256 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NO-STOP
// NO-STOP: error: {{.*}}STOP

// CHECK:      accelerator = "ethos-u85-256"
// CHECK:      u85.kernel conv {{.*}}, chained> window [3, 3] pad [1, 1, 1, 1] {{.*}}weights [#npu.span<
// CHECK-NEXT: u85.kernel add {{.*}}, chained> {{.*}}scale <multiplier = 3, shift = 2
// CHECK:      npu.kernel_wait
// CHECK:      u85.dma {{.*}} indexed = true> to {{.*}} largest = 7>
// CHECK:      npu.dma_wait
// CHECK:      u85.kernel resize_nearest {{.*}} sampling [3, 1, -1, 3, 1, -1]
func.func @main(%x: tensor<1x8x8x16xi8>, %at: tensor<1x8x1x3xi32>) -> tensor<1x24x9x16xi8> {
  %w = ethosu.constant dense<1> : tensor<16x3x3x16xi8>
  %0 = ethosu.conv2d %x, %w pad [1, 1, 1, 1] shift [6]
      : (tensor<1x8x8x16xi8>, tensor<16x3x3x16xi8>) -> tensor<1x8x8x16xi8>
  %1 = ethosu.binary_elementwise add %0, %x scale <3, 2>
      : (tensor<1x8x8x16xi8>, tensor<1x8x8x16xi8>) -> tensor<1x8x8x16xi8>
  %2 = ethosu.row_gather %1 at %at : (tensor<1x8x8x16xi8>, tensor<1x8x1x3xi32>) -> tensor<1x8x3x16xi8>
  %3 = ethosu.sample nearest %2 units [3, 3] steps [1, 1] offsets [-1, -1]
      : (tensor<1x8x3x16xi8>) -> tensor<1x24x9x16xi8>
  return %3 : tensor<1x24x9x16xi8>
}
