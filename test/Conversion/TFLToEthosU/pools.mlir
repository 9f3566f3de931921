// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s

!a = !quant.uniform<i8:f32, 0.5:-3>

// CHECK-LABEL: @max_pool_takes_its_fused_activation(
// CHECK:         ethosu.pooling max {{.+}} kernel [3, 3] stride [2, 2] pad [0, 0, 1, 1]
// CHECK-SAME:      min = -3
func.func @max_pool_takes_its_fused_activation(%x: tensor<1x4x4x2x!a>) -> tensor<1x2x2x2x!a> {
  %y = tfl.max_pool_2d %x {filter_height = 3, filter_width = 3, padding = "SAME",
                           stride_h = 2, stride_w = 2, fused_activation_function = "RELU"}
      : (tensor<1x4x4x2x!a>) -> tensor<1x2x2x2x!a>
  return %y : tensor<1x2x2x2x!a>
}

// CHECK-LABEL: @average_pool_has_no_zero_points(
// CHECK:         ethosu.pooling average %{{[0-9]+}} kernel [3, 3] pad [1, 1, 1, 1] output <min = -3>
func.func @average_pool_has_no_zero_points(%x: tensor<1x4x4x1x!a>) -> tensor<1x4x4x1x!a> {
  %y = tfl.average_pool_2d %x
      {padding = "SAME", filter_height = 3, filter_width = 3, fused_activation_function = "RELU"}
      : (tensor<1x4x4x1x!a>) -> tensor<1x4x4x1x!a>
  return %y : tensor<1x4x4x1x!a>
}
