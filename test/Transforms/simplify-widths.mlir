// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-simplify | FileCheck %s

// CHECK-LABEL: @product_reads_narrow_operands(
// CHECK-NEXT:    ethosu.binary_elementwise mul %arg0 as <zero_point = -3>, %arg1 as <zero_point = 7>
// CHECK-SAME:      -> tensor<4xi32>
// CHECK-NEXT:    return
func.func @product_reads_narrow_operands(%a: tensor<4xi8>, %b: tensor<4xi8>) -> tensor<4xi32> {
  %0 = ethosu.identity %a as <zero_point = -3> : (tensor<4xi8>) -> tensor<4xi32>
  %1 = ethosu.identity %b as <zero_point = 7> : (tensor<4xi8>) -> tensor<4xi32>
  %2 = ethosu.binary_elementwise mul %0, %1 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %2 : tensor<4xi32>
}

// CHECK-LABEL: @comparison_reads_narrow_operands(
// CHECK-NEXT:    ethosu.compare gt %arg0, %arg1 :
// CHECK-NEXT:    return
func.func @comparison_reads_narrow_operands(%a: tensor<4xi16>, %b: tensor<4xi16>) -> tensor<4xi8> {
  %0 = ethosu.identity %a : (tensor<4xi16>) -> tensor<4xi32>
  %1 = ethosu.identity %b : (tensor<4xi16>) -> tensor<4xi32>
  %2 = ethosu.compare gt %0, %1 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi8>
  return %2 : tensor<4xi8>
}

// CHECK-LABEL: @selection_comes_before_the_widening(
// CHECK-NEXT:    %[[Y:.+]] = ethosu.select %arg0, %arg1, %arg2 :
// CHECK-NEXT:    ethosu.identity %[[Y]] {{.*}} -> tensor<4xi32>
func.func @selection_comes_before_the_widening(%c: tensor<4xi8>, %a: tensor<4xi16>, %b: tensor<4xi16>)
    -> tensor<4xi32> {
  %0 = ethosu.identity %a : (tensor<4xi16>) -> tensor<4xi32>
  %1 = ethosu.identity %b : (tensor<4xi16>) -> tensor<4xi32>
  %2 = ethosu.select %c, %0, %1 : (tensor<4xi8>, tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %2 : tensor<4xi32>
}

// CHECK-LABEL: @sum_reads_a_narrow_input(
// CHECK-NEXT:    ethosu.reduce sum %arg0 as <zero_point = -3>
func.func @sum_reads_a_narrow_input(%x: tensor<4xi8>) -> tensor<1xi32> {
  %0 = ethosu.identity %x as <zero_point = -3> : (tensor<4xi8>) -> tensor<4xi32>
  %1 = ethosu.reduce sum %0 : (tensor<4xi32>) -> tensor<1xi32>
  return %1 : tensor<1xi32>
}

// CHECK-LABEL: @argmax_reads_a_narrow_input(
// CHECK-NEXT:    ethosu.argmax unsigned %arg0 axis 0
func.func @argmax_reads_a_narrow_input(%x: tensor<4xi8>) -> tensor<i32> {
  %0 = ethosu.identity %x as <is_unsigned = true> : (tensor<4xi8>) -> tensor<4xi32>
  %1 = ethosu.argmax %0 axis 0 : (tensor<4xi32>) -> tensor<i32>
  return %1 : tensor<i32>
}

// CHECK-LABEL: @result_is_stored_in_the_bits_that_it_needs(
// CHECK-NEXT:    %[[D:.+]] = ethosu.binary_elementwise sub %arg0, %arg1 {{.*}} -> tensor<4xi16>
// CHECK-NEXT:    ethosu.binary_elementwise mul %[[D]], %[[D]] {{.*}} -> tensor<4xi32>
func.func @result_is_stored_in_the_bits_that_it_needs(%a: tensor<4xi8>, %b: tensor<4xi8>)
    -> tensor<4xi32> {
  %0 = ethosu.binary_elementwise sub %a, %b : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi32>
  %1 = ethosu.binary_elementwise mul %0, %0 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %1 : tensor<4xi32>
}
