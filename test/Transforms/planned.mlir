// A plan is for the ops as they are, so the passes before the cascader leave it alone.

// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-outline --ethosu-cascade -o %t.planned
// RUN: FileCheck %s < %t.planned
// RUN: ethosu-opt %t.planned --ethosu-order --ethosu-restructure | diff %t.planned -

// CHECK: ethosu.cascade
func.func @main(%x: tensor<1x1x128x16xi8>) -> tensor<1x1x128x16xi8> {
  %w = ethosu.constant dense<1> : tensor<16x1x3x16xi8>
  %0 = ethosu.conv2d %x, %w pad [0, 1, 0, 1] : (tensor<1x1x128x16xi8>, tensor<16x1x3x16xi8>) -> tensor<1x1x128x16xi8>
  return %0 : tensor<1x1x128x16xi8>
}
