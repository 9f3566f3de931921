// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s --implicit-check-not=cpu_reason

!a = !quant.uniform<i8:f32, 0.5:-3>
!b = !quant.uniform<i8:f32, 0.125:7>

// CHECK-LABEL: @add_gives_each_operand_its_gain(
// CHECK:         ethosu.scaled_add add %{{[0-9]+}} as <zero_point = -3> times <factor = 524288>,
// CHECK-SAME:      %{{[0-9]+}} as <zero_point = 7> times <factor = 131072>
// CHECK-SAME:      scale <1073741824, 49> output <zero_point = -3>
// CHECK-SAME:      (tensor<3x1xi8>, tensor<1x4xi8>) -> tensor<3x4xi8>
func.func @add_gives_each_operand_its_gain(%a: tensor<3x1x!a>, %b: tensor<4x!b>) -> tensor<3x4x!a> {
  %y = tfl.add %a, %b : (tensor<3x1x!a>, tensor<4x!b>) -> tensor<3x4x!a>
  return %y : tensor<3x4x!a>
}

// CHECK-LABEL: @sub_takes_its_fused_activation(
// CHECK-DAG:     %[[A:.+]] = quant.scast %arg0
// CHECK-DAG:     %[[B:.+]] = quant.scast %arg1
// CHECK:         ethosu.scaled_add sub %[[A]] {{.*}}, %[[B]] {{.*}} min = -5, max = -1>
func.func @sub_takes_its_fused_activation(%a: tensor<4x!a>, %b: tensor<4x!a>) -> tensor<4x!a> {
  %y = tfl.sub %a, %b {fused_activation_function = "RELU_N1_TO_1"}
      : (tensor<4x!a>, tensor<4x!a>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}

// CHECK-LABEL: @mul(
// CHECK:         ethosu.binary_elementwise mul %{{[0-9]+}} as <zero_point = -3>, %{{[0-9]+}} as <zero_point = 7>
// CHECK-SAME:      scale <1073741824, 33> output <zero_point = -3> :
func.func @mul(%a: tensor<4x!a>, %b: tensor<4x!b>) -> tensor<4x!a> {
  %y = tfl.mul %a, %b : (tensor<4x!a>, tensor<4x!b>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}

// CHECK-LABEL: @constant_of_zeros_may_have_the_scale_0(
// CHECK:         ethosu.binary_elementwise mul {{.+}} scale <0, 31>
func.func @constant_of_zeros_may_have_the_scale_0(%x: tensor<4x!a>) -> tensor<4x!a> {
  %zeros = tfl.pseudo_const dense<0> : tensor<4xi8> {tfl.tensor = #tfl.tensor<
      quantization = {scale = array<f32: 0.0>, zero_point = array<i64: 0>}>}
  %y = tfl.mul %x, %zeros : (tensor<4x!a>, tensor<4xi8>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}

// CHECK-LABEL: @int32_arithmetic_has_no_scales(
// CHECK-NEXT:    %[[SUM:.+]] = ethosu.binary_elementwise add %arg0, %arg1 :
// CHECK-NEXT:    %[[REST:.+]] = ethosu.binary_elementwise sub %[[SUM]], %arg1 :
// CHECK-NEXT:    ethosu.binary_elementwise mul %[[REST]], %arg0 :
func.func @int32_arithmetic_has_no_scales(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %0 = tfl.add %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %1 = tfl.sub %0, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %y = tfl.mul %1, %a : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @maximum(
// CHECK:         ethosu.binary_elementwise max %{{[0-9]+}}, %{{[0-9]+}} :
func.func @maximum(%a: tensor<4x!a>, %b: tensor<4x!a>) -> tensor<4x!a> {
  %y = tfl.maximum %a, %b : (tensor<4x!a>, tensor<4x!a>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}

// CHECK-LABEL: @minimum(
// CHECK:         ethosu.binary_elementwise min %{{[0-9]+}}, %{{[0-9]+}} :
func.func @minimum(%a: tensor<4x!a>, %b: tensor<4x!a>) -> tensor<4x!a> {
  %y = tfl.minimum %a, %b : (tensor<4x!a>, tensor<4x!a>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}

// CHECK-LABEL: @squared_difference(
// CHECK-DAG:     %[[A:.+]] = quant.scast %arg0
// CHECK-DAG:     %[[B:.+]] = quant.scast %arg1
// CHECK:         %[[FIRST:.+]] = ethosu.binary_elementwise mul %[[A]] as <zero_point = -3>,
// CHECK-SAME:      scale <1073741824, 31>
// CHECK:         %[[SECOND:.+]] = ethosu.binary_elementwise mul %[[B]] as <zero_point = 7>,
// CHECK-SAME:      scale <1073741824, 33>
// CHECK:         %[[D:.+]] = ethosu.binary_elementwise sub %[[FIRST]], %[[SECOND]]
// CHECK:         ethosu.binary_elementwise mul %[[D]], %[[D]] scale <1073741824, 43>
// CHECK-SAME:      output <zero_point = -3>
func.func @squared_difference(%a: tensor<4x!a>, %b: tensor<4x!b>) -> tensor<4x!a> {
  %y = tfl.squared_difference %a, %b : (tensor<4x!a>, tensor<4x!b>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}

!wide = !quant.uniform<i16:f32, 0.5>
!fine = !quant.uniform<i16:f32, 0.125>

// CHECK-LABEL: @abs(
// CHECK:         ethosu.unary_elementwise abs %{{[0-9]+}} scale <1073741824, 28> :
func.func @abs(%x: tensor<4x!wide>) -> tensor<4x!fine> {
  %y = tfl.abs %x : (tensor<4x!wide>) -> tensor<4x!fine>
  return %y : tensor<4x!fine>
}

// CHECK-LABEL: @neg(
// CHECK-NEXT:    %[[ZERO:.+]] = ethosu.constant dense<0>
// CHECK-NEXT:    ethosu.binary_elementwise sub %[[ZERO]], %arg0
func.func @neg(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = tfl.neg %x : (tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @floor_div_is_one_op(
// CHECK-NEXT:    %[[Y:.+]] = ethosu.divide floor %arg0, %arg1 :
// CHECK-NEXT:    return %[[Y]]
func.func @floor_div_is_one_op(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = tfl.floor_div %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @floor_mod_is_one_op(
// CHECK-NEXT:    %[[Y:.+]] = ethosu.divide floor_remainder %arg0, %arg1 :
// CHECK-NEXT:    return %[[Y]]
func.func @floor_mod_is_one_op(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = tfl.floor_mod %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @zeros_like_ignores_the_zero_point(
// CHECK:         ethosu.constant dense<0>
func.func @zeros_like_ignores_the_zero_point(%x: tensor<4x!a>) -> tensor<4x!a> {
  %y = tfl.zeros_like %x : (tensor<4x!a>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}
