// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s

!a = !quant.uniform<i8:f32, 0.5:-3>
!w = !quant.uniform<i16:f32, 0.5>

// CHECK-LABEL: @relu6_clamps_to_the_codes_of_0_and_6(
// CHECK:         ethosu.identity {{.+}} min = -3, max = 9>
func.func @relu6_clamps_to_the_codes_of_0_and_6(%x: tensor<4x!a>) -> tensor<4x!a> {
  %y = tfl.relu6 %x : (tensor<4x!a>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}

// CHECK-LABEL: @hard_swish_is_a_table(
// CHECK:         ethosu.identity {{.+}}activation = table, {{.+}} : tensor<256xi8>
func.func @hard_swish_is_a_table(%x: tensor<4x!a>) -> tensor<4x!a> {
  %y = tfl.hard_swish %x : (tensor<4x!a>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}

// CHECK-LABEL: @wide_leaky_relu_of_one_scale_is_built_in(
// CHECK:         ethosu.unary_elementwise leaky_relu {{.+}} scale <1073741824, 32>
func.func @wide_leaky_relu_of_one_scale_is_built_in(%x: tensor<4x!w>) -> tensor<4x!w> {
  %y = tfl.leaky_relu %x {alpha = 0.25} : (tensor<4x!w>) -> tensor<4x!w>
  return %y : tensor<4x!w>
}

// CHECK-LABEL: @max_pool_takes_its_fused_activation(
// CHECK:         ethosu.pooling max {{.+}} kernel [3, 3] stride [2, 2] pad [0, 0, 1, 1]
// CHECK-SAME:      min = -3
func.func @max_pool_takes_its_fused_activation(%x: tensor<1x4x4x2x!a>) -> tensor<1x2x2x2x!a> {
  %y = tfl.max_pool_2d %x {filter_height = 3, filter_width = 3, padding = "SAME",
                           stride_h = 2, stride_w = 2, fused_activation_function = "RELU"}
      : (tensor<1x4x4x2x!a>) -> tensor<1x2x2x2x!a>
  return %y : tensor<1x2x2x2x!a>
}

// CHECK-LABEL: @sub_takes_its_fused_activation(
// CHECK:         ethosu.binary_elementwise sub {{.+}} min = -5, max = -1>
func.func @sub_takes_its_fused_activation(%a: tensor<4x!a>, %b: tensor<4x!a>) -> tensor<4x!a> {
  %y = tfl.sub %a, %b {fused_activation_function = "RELU_N1_TO_1"}
      : (tensor<4x!a>, tensor<4x!a>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}
