// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s

!a = !quant.uniform<i8:f32, 0.5:-3>
!b = !quant.uniform<i8:f32, 0.125:7>

// CHECK-LABEL: @add_scales_the_finer_operand(
// CHECK:         ethosu.binary_elementwise add {{.+}} operands <scale_rhs 1073741824, 13>
// CHECK-SAME:      scale <1073741824, 49>
// CHECK-SAME:      (tensor<3x1xi8>, tensor<1x4xi8>) -> tensor<3x4xi8>
func.func @add_scales_the_finer_operand(%a: tensor<3x1x!a>, %b: tensor<4x!b>) -> tensor<3x4x!a> {
  %y = tfl.add %a, %b : (tensor<3x1x!a>, tensor<4x!b>) -> tensor<3x4x!a>
  return %y : tensor<3x4x!a>
}

// CHECK-LABEL: @constant_of_zeros_may_have_the_scale_0(
// CHECK:         ethosu.binary_elementwise mul {{.+}} scale <0, 31>
func.func @constant_of_zeros_may_have_the_scale_0(%x: tensor<4x!a>) -> tensor<4x!a> {
  %zeros = tfl.pseudo_const dense<0> : tensor<4xi8> {tfl.tensor = #tfl.tensor<
      quantization = {scale = array<f32: 0.0>, zero_point = array<i64: 0>}>}
  %y = tfl.mul %x, %zeros : (tensor<4x!a>, tensor<4xi8>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}

// CHECK-LABEL: @gentle_prelu_takes_two_ops(
// CHECK:         %[[BELOW:.+]] = ethosu.binary_elementwise mul %[[X:[0-9]+]]
// CHECK-NEXT:    %[[Y:.+]] = ethosu.binary_elementwise max %[[X]] {{.+}}, %[[BELOW]]
// CHECK-NEXT:    quant.scast %[[Y]]
func.func @gentle_prelu_takes_two_ops(%x: tensor<2x!a>) -> tensor<2x!a> {
  %alpha = tfl.pseudo_const dense<[-20, 15]> : tensor<2xi8> as !b
  %y = tfl.prelu %x, %alpha : (tensor<2x!a>, tensor<2x!b>) -> tensor<2x!a>
  return %y : tensor<2x!a>
}

// CHECK-LABEL: @steep_prelu_adds_its_halves(
// CHECK:         ethosu.binary_elementwise mul
// CHECK:         ethosu.binary_elementwise add
func.func @steep_prelu_adds_its_halves(%x: tensor<2x!a>) -> tensor<2x!a> {
  %alpha = tfl.pseudo_const dense<[-20, 16]> : tensor<2xi8> as !b
  %y = tfl.prelu %x, %alpha : (tensor<2x!a>, tensor<2x!b>) -> tensor<2x!a>
  return %y : tensor<2x!a>
}

// CHECK-LABEL: @float_island_becomes_a_table(
// CHECK-NEXT:    quant.scast
// CHECK-NEXT:    ethosu.identity {{.+}} output <activation = table
// CHECK-NEXT:    quant.scast
// CHECK-NEXT:    return
func.func @float_island_becomes_a_table(%x: tensor<4x!a>) -> tensor<4x!b> {
  %two = tfl.pseudo_const dense<2.0> : tensor<f32>
  %0 = tfl.dequantize %x : (tensor<4x!a>) -> tensor<4xf32>
  %1 = tfl.sin %0 : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tfl.pow %1, %two : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %3 = tfl.add %2, %0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %y = tfl.quantize %3 : (tensor<4xf32>) -> tensor<4x!b>
  return %y : tensor<4x!b>
}

// CHECK-LABEL: @average_pool_has_no_zero_points(
// CHECK:         ethosu.pooling average %{{[0-9]+}} kernel [3, 3] pad [1, 1, 1, 1] output <min = -3>
func.func @average_pool_has_no_zero_points(%x: tensor<1x4x4x1x!a>) -> tensor<1x4x4x1x!a> {
  %y = tfl.average_pool_2d %x
      {padding = "SAME", filter_height = 3, filter_width = 3, fused_activation_function = "RELU"}
      : (tensor<1x4x4x1x!a>) -> tensor<1x4x4x1x!a>
  return %y : tensor<1x4x4x1x!a>
}

// CHECK-LABEL: @mean_divides_in_its_multiplier(
// CHECK:         ethosu.reduce sum {{.+}} scale <715827882, 33> {{.+}} -> tensor<1x5x1xi8>
func.func @mean_divides_in_its_multiplier(%x: tensor<3x5x4x!a>) -> tensor<5x!a> {
  %axes = tfl.pseudo_const dense<[-1, 0]> : tensor<2xi32>
  %y = tfl.mean %x, %axes : (tensor<3x5x4x!a>, tensor<2xi32>) -> tensor<5x!a>
  return %y : tensor<5x!a>
}
