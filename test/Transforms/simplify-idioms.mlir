// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-simplify | FileCheck %s

// TOSA has no PReLU, groups or softmax, so converters spell them out.

// CHECK-LABEL: @selection_by_sign_is_a_prelu(
// CHECK-NEXT:    ethosu.prelu %arg0, %arg1 negative <3, 9> :
// CHECK-NEXT:    return
func.func @selection_by_sign_is_a_prelu(%x: tensor<4xi8>, %slopes: tensor<4xi8>) -> tensor<4xi8> {
  %zero = ethosu.constant dense<0> : tensor<1xi32>
  %0 = ethosu.identity %x : (tensor<4xi8>) -> tensor<4xi32>
  %1 = ethosu.compare ge %0, %zero : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi8>
  %2 = ethosu.binary_elementwise mul %x, %slopes scale <3, 9>
      : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  %3 = ethosu.select %1, %x, %2 : (tensor<4xi8>, tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %3 : tensor<4xi8>
}

// CHECK-LABEL: @selection_by_another_limit_stays(
// CHECK:         ethosu.select
func.func @selection_by_another_limit_stays(%x: tensor<4xi8>, %slopes: tensor<4xi8>)
    -> tensor<4xi8> {
  %five = ethosu.constant dense<5> : tensor<1xi32>
  %0 = ethosu.identity %x : (tensor<4xi8>) -> tensor<4xi32>
  %1 = ethosu.compare ge %0, %five : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi8>
  %2 = ethosu.binary_elementwise mul %x, %slopes scale <3, 9>
      : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  %3 = ethosu.select %1, %x, %2 : (tensor<4xi8>, tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %3 : tensor<4xi8>
}

// CHECK-LABEL: @convolutions_of_slices_are_groups(
// CHECK{LITERAL}: dense<[[[[1, 1]]], [[[2, 2]]]]>
// CHECK-NEXT:    ethosu.conv2d %arg0, %{{[0-9]+}} bias [7, -9] multiplier [3] shift [4] {ethosu.no_overflow} :
// CHECK-NEXT:    return
func.func @convolutions_of_slices_are_groups(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x2xi8> {
  %v = ethosu.constant dense<1> : tensor<1x1x1x2xi8>
  %w = ethosu.constant dense<2> : tensor<1x1x1x2xi8>
  %0 = ethosu.view %x at <0 + [4 by 4, 2 by 1]> : tensor<1x2x2x4xi8> -> tensor<1x2x2x2xi8>
  %1 = ethosu.view %x at <2 + [4 by 4, 2 by 1]> : tensor<1x2x2x4xi8> -> tensor<1x2x2x2xi8>
  %2 = ethosu.conv2d %0, %v bias [7]
      : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>) -> tensor<1x2x2x1xi32>
  %3 = ethosu.conv2d %1, %w bias [-9]
      : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>) -> tensor<1x2x2x1xi32>
  %4 = ethosu.assemble %2 at <0 + [4 by 2]>, %3 at <1 + [4 by 2]>
      : (tensor<1x2x2x1xi32>, tensor<1x2x2x1xi32>) -> tensor<1x2x2x2xi32>
  %5 = ethosu.identity %4 scale <3, 4> : (tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi8>
  return %5 : tensor<1x2x2x2xi8>
}

// CHECK-LABEL: @function_of_the_difference_of_a_pair_needs_no_reduction(
// CHECK-NOT:     ethosu.reduce
// CHECK:         activation = table
// CHECK-NOT:     ethosu.reduce
func.func @function_of_the_difference_of_a_pair_needs_no_reduction(%x: tensor<8x2xi8>)
    -> tensor<8x2xi8> {
  %0 = ethosu.reduce max %x : (tensor<8x2xi8>) -> tensor<8x1xi8>
  %1 = ethosu.binary_elementwise sub %x, %0 : (tensor<8x2xi8>, tensor<8x1xi8>) -> tensor<8x2xi32>
  %2 = ethosu.binary_elementwise mul %1, %1 : (tensor<8x2xi32>, tensor<8x2xi32>) -> tensor<8x2xi32>
  %3 = ethosu.reduce sum %2 : (tensor<8x2xi32>) -> tensor<8x1xi32>
  %4 = ethosu.binary_elementwise sub %3, %2 : (tensor<8x1xi32>, tensor<8x2xi32>) -> tensor<8x2xi32>
  %5 = ethosu.identity %4 scale <3, 5> : (tensor<8x2xi32>) -> tensor<8x2xi8>
  return %5 : tensor<8x2xi8>
}
