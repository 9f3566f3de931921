// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-simplify | FileCheck %s

// CHECK-LABEL: @bias_and_scales_join_the_layer(
// CHECK-NEXT:    ethosu.matmul %arg0, %arg1 bias [7, -9] multiplier [3, 5] shift [8, 9] :
// CHECK-NEXT:    return
func.func @bias_and_scales_join_the_layer(%a: tensor<3x4xi8>, %b: tensor<4x2xi8>)
    -> tensor<3x2xi8> {
  %bias = ethosu.constant dense<[[7, -9]]> : tensor<1x2xi32>
  %0 = ethosu.matmul %a, %b : (tensor<3x4xi8>, tensor<4x2xi8>) -> tensor<3x2xi32>
  %1 = ethosu.binary_elementwise add %0, %bias
      : (tensor<3x2xi32>, tensor<1x2xi32>) -> tensor<3x2xi32>
  %2 = ethosu.rescale %1 multiplier [3, 5] shift [8, 9] : (tensor<3x2xi32>) -> tensor<3x2xi8>
  return %2 : tensor<3x2xi8>
}

// CHECK-LABEL: @gains_join_the_sum(
// CHECK-NEXT:    ethosu.binary_elementwise add %arg0, %arg1 operands <factors 300, 200> scale <1, 9> :
// CHECK-NEXT:    return
func.func @gains_join_the_sum(%a: tensor<4xi16>, %b: tensor<4xi16>) -> tensor<4xi16> {
  %0 = ethosu.identity %a scale <300, 0> : (tensor<4xi16>) -> tensor<4xi32>
  %1 = ethosu.identity %b scale <200, 0> : (tensor<4xi16>) -> tensor<4xi32>
  %2 = ethosu.binary_elementwise add %0, %1 scale <1, 9>
      : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi16>
  return %2 : tensor<4xi16>
}

// CHECK-LABEL: @factor_and_scale_are_a_sum_with_zero(
// CHECK-NEXT:    %[[ZERO:.+]] = ethosu.constant dense<0>
// CHECK-NEXT:    ethosu.binary_elementwise add %arg0, %[[ZERO]] operands <factors 300, 1>
// CHECK-SAME:      scale <1500000000, 40>
// CHECK-NEXT:    return
func.func @factor_and_scale_are_a_sum_with_zero(%x: tensor<4xi16>) -> tensor<4xi16> {
  %0 = ethosu.identity %x scale <300, 0> : (tensor<4xi16>) -> tensor<4xi32>
  %1 = ethosu.identity %0 scale <1500000000, 40> : (tensor<4xi32>) -> tensor<4xi16>
  return %1 : tensor<4xi16>
}

// The gains are 2^19 and 2^17.
// CHECK-LABEL: @factors_replace_a_scaled_operand(
// CHECK-NEXT:    ethosu.binary_elementwise add %arg0, %arg1 operands <factors 4, 1>
func.func @factors_replace_a_scaled_operand(%a: tensor<4xi8>, %b: tensor<4xi8>) -> tensor<4xi8> {
  %0 = ethosu.binary_elementwise add %a, %b operands <scale_rhs 1073741824, 13>
      scale <1500000000, 50> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}

// CHECK-LABEL: @rounded_lookup_is_an_output_table(
// CHECK-NEXT:    ethosu.identity %arg0 {{.*}} table = dense<300> : tensor<513xi16>
// CHECK-NEXT:    return
func.func @rounded_lookup_is_an_output_table(%x: tensor<4xi16>) -> tensor<4xi16> {
  %0 = ethosu.lookup %x {table = dense<300> : tensor<513xi16>} : (tensor<4xi16>) -> tensor<4xi32>
  %1 = ethosu.identity %0 scale <1, 7> output <rounding = natural>
      : (tensor<4xi32>) -> tensor<4xi16>
  return %1 : tensor<4xi16>
}
