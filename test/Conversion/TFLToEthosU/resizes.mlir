// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s

!a = !quant.uniform<i8:f32, 0.5:-3>

// CHECK-LABEL: @nearest_neighbor(
// CHECK:         ethosu.resize mean %{{[0-9]+}} rows [0, 0, 1, 1] columns [0, 0, 1] :
func.func @nearest_neighbor(%x: tensor<1x2x2x3x!a>) -> tensor<1x4x3x3x!a> {
  %size = tfl.pseudo_const dense<[4, 3]> : tensor<2xi32>
  %y = tfl.resize_nearest_neighbor %x, %size
      : (tensor<1x2x2x3x!a>, tensor<2xi32>) -> tensor<1x4x3x3x!a>
  return %y : tensor<1x4x3x3x!a>
}

// CHECK-LABEL: @bilinear_with_aligned_corners(
// CHECK:         ethosu.resize mean %{{[0-9]+}} rows [0, 512, 1024] columns [0, 256, 512, 768, 1024]
// CHECK-SAME:      units [1024, 1024] :
func.func @bilinear_with_aligned_corners(%x: tensor<1x2x2x3x!a>) -> tensor<1x3x5x3x!a> {
  %size = tfl.pseudo_const dense<[3, 5]> : tensor<2xi32>
  %y = tfl.resize_bilinear %x, %size {align_corners = true}
      : (tensor<1x2x2x3x!a>, tensor<2xi32>) -> tensor<1x3x5x3x!a>
  return %y : tensor<1x3x5x3x!a>
}
