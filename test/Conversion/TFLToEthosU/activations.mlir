// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s --implicit-check-not=cpu_reason

!a = !quant.uniform<i8:f32, 0.5:-3>
!b = !quant.uniform<i8:f32, 0.125:7>
!w = !quant.uniform<i16:f32, 0.5>

// CHECK-LABEL: @relu_rescales_and_clamps_to_the_code_of_0(
// CHECK:         ethosu.identity %{{[0-9]+}} as <zero_point = -3> scale <1073741824, 28>
// CHECK-SAME:      output <zero_point = 7, min = 7> :
func.func @relu_rescales_and_clamps_to_the_code_of_0(%x: tensor<4x!a>) -> tensor<4x!b> {
  %y = tfl.relu %x : (tensor<4x!a>) -> tensor<4x!b>
  return %y : tensor<4x!b>
}

// CHECK-LABEL: @relu6_clamps_to_the_codes_of_0_and_6(
// CHECK:         ethosu.identity {{.+}} min = -3, max = 9>
func.func @relu6_clamps_to_the_codes_of_0_and_6(%x: tensor<4x!a>) -> tensor<4x!a> {
  %y = tfl.relu6 %x : (tensor<4x!a>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}

// CHECK-LABEL: @relu_0_to_1(
// CHECK:         ethosu.identity %{{[0-9]+}} as <zero_point = 7>
// CHECK-SAME:      output <zero_point = 7, min = 7, max = 15> :
func.func @relu_0_to_1(%x: tensor<4x!b>) -> tensor<4x!b> {
  %y = tfl.relu_0_to_1 %x : (tensor<4x!b>) -> tensor<4x!b>
  return %y : tensor<4x!b>
}

// CHECK-LABEL: @relu_n1_to_1(
// CHECK:         ethosu.identity %{{[0-9]+}} as <zero_point = 7>
// CHECK-SAME:      output <zero_point = 7, min = -1, max = 15> :
func.func @relu_n1_to_1(%x: tensor<4x!b>) -> tensor<4x!b> {
  %y = tfl.relu_n1_to_1 %x : (tensor<4x!b>) -> tensor<4x!b>
  return %y : tensor<4x!b>
}

// CHECK-LABEL: @wide_leaky_relu_of_one_scale_is_built_in(
// CHECK:         ethosu.unary_elementwise leaky_relu {{.+}} scale <1073741824, 32>
func.func @wide_leaky_relu_of_one_scale_is_built_in(%x: tensor<4x!w>) -> tensor<4x!w> {
  %y = tfl.leaky_relu %x {alpha = 0.25} : (tensor<4x!w>) -> tensor<4x!w>
  return %y : tensor<4x!w>
}

// CHECK-LABEL: @prelu_has_a_scale_for_each_side(
// CHECK:         ethosu.prelu %{{[0-9]+}} as <zero_point = -3>, %{{[0-9]+}} as <zero_point = 7>
// CHECK-SAME:      positive <1073741824, 30> negative <1073741824, 33> output <zero_point = -3> :
func.func @prelu_has_a_scale_for_each_side(%x: tensor<2x!a>, %alpha: tensor<2x!b>) -> tensor<2x!a> {
  %y = tfl.prelu %x, %alpha : (tensor<2x!a>, tensor<2x!b>) -> tensor<2x!a>
  return %y : tensor<2x!a>
}

!gate = !quant.uniform<i16:f32, 0.000244140625>
!unit = !quant.uniform<i16:f32, 0.000030517578125>

// The built-in functions take units of 1/12288, which are a third of this input's.
// CHECK-LABEL: @wide_logistic_is_built_in(
// CHECK:         ethosu.identity %{{[0-9]+}} scale <3, 0> output <{{.*}}activation = sigmoid> :
func.func @wide_logistic_is_built_in(%x: tensor<4x!gate>) -> tensor<4x!unit> {
  %y = tfl.logistic %x : (tensor<4x!gate>) -> tensor<4x!unit>
  return %y : tensor<4x!unit>
}

// CHECK-LABEL: @wide_tanh_is_built_in(
// CHECK:         ethosu.identity %{{[0-9]+}} scale <3, 0> output <{{.*}}activation = tanh> :
func.func @wide_tanh_is_built_in(%x: tensor<4x!gate>) -> tensor<4x!unit> {
  %y = tfl.tanh %x : (tensor<4x!gate>) -> tensor<4x!unit>
  return %y : tensor<4x!unit>
}
