// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-simplify | FileCheck %s

// CHECK-LABEL: @sign_of_an_unsigned_number_is_known(
// CHECK-NOT:     ethosu.compare
// CHECK:         ethosu.constant dense<1>
// CHECK-NOT:     ethosu.compare
func.func @sign_of_an_unsigned_number_is_known(%x: tensor<4xi16>, %y: tensor<4xi8>)
    -> tensor<4xi8> {
  %zero = ethosu.constant dense<0> : tensor<1xi32>
  %0 = ethosu.identity %x as <is_unsigned = true> : (tensor<4xi16>) -> tensor<4xi32>
  %1 = ethosu.compare ge %0, %zero : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi8>
  %2 = ethosu.binary_elementwise sub %1, %y : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %2 : tensor<4xi8>
}

// CHECK-LABEL: @constant_condition_picks_one_side(
// CHECK-NEXT:    %[[Y:.+]] = ethosu.identity %arg1 :
// CHECK-NEXT:    return %[[Y]]
func.func @constant_condition_picks_one_side(%a: tensor<4xi32>, %b: tensor<4xi32>)
    -> tensor<4xi32> {
  %false = ethosu.constant dense<0> : tensor<1xi8>
  %0 = ethosu.select %false, %a, %b : (tensor<1xi8>, tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @cast_that_cannot_wrap_joins_its_producer(
// CHECK-NEXT:    %[[Y:.+]] = ethosu.identity %arg0 scale <1, 20> : (tensor<4xi32>) -> tensor<4xi16>
// CHECK-NEXT:    return %[[Y]]
func.func @cast_that_cannot_wrap_joins_its_producer(%x: tensor<4xi32>) -> tensor<4xi16> {
  %0 = ethosu.identity %x scale <1, 20> : (tensor<4xi32>) -> tensor<4xi32>
  %1 = ethosu.cast %0 : (tensor<4xi32>) -> tensor<4xi16>
  return %1 : tensor<4xi16>
}

// CHECK-LABEL: @cast_that_can_wrap_stays(
// CHECK:         ethosu.cast
func.func @cast_that_can_wrap_stays(%x: tensor<4xi32>) -> tensor<4xi16> {
  %0 = ethosu.identity %x scale <1, 15> : (tensor<4xi32>) -> tensor<4xi32>
  %1 = ethosu.cast %0 : (tensor<4xi32>) -> tensor<4xi16>
  return %1 : tensor<4xi16>
}

// CHECK-LABEL: @product_that_cannot_wrap_is_plain(
// CHECK-NOT:     ethosu.wrapping
// CHECK:         ethosu.binary_elementwise mul
// CHECK-NEXT:    return
func.func @product_that_cannot_wrap_is_plain(%a: tensor<4xi32>, %b: tensor<4xi32>)
    -> tensor<4xi32> {
  %0 = ethosu.identity %a scale <1, 12> : (tensor<4xi32>) -> tensor<4xi32>
  %1 = ethosu.identity %b scale <1, 20> : (tensor<4xi32>) -> tensor<4xi32>
  %2 = ethosu.wrapping mul %0, %1 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %2 : tensor<4xi32>
}

// CHECK-LABEL: @product_that_can_wrap_stays(
// CHECK:         ethosu.wrapping mul
func.func @product_that_can_wrap_stays(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %0 = ethosu.identity %a scale <1, 12> : (tensor<4xi32>) -> tensor<4xi32>
  %1 = ethosu.wrapping mul %0, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @shift_down_by_a_constant_subtracts_half_a_step(
// CHECK-NEXT:    %[[HALF:.+]] = ethosu.constant dense<8>
// CHECK-NEXT:    ethosu.binary_elementwise sub %arg0, %[[HALF]] scale <1, 4> output <rounding = natural>
func.func @shift_down_by_a_constant_subtracts_half_a_step(%x: tensor<4xi32>) -> tensor<4xi32> {
  %four = ethosu.constant dense<4> : tensor<1xi32>
  %0 = ethosu.wrapping shr %x, %four : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @rounding_shift_by_a_constant_is_a_scale(
// CHECK-NEXT:    ethosu.identity %arg0 scale <1, 4> output <rounding = natural> :
// CHECK-NEXT:    return
func.func @rounding_shift_by_a_constant_is_a_scale(%x: tensor<4xi32>) -> tensor<4xi32> {
  %four = ethosu.constant dense<4> : tensor<1xi32>
  %0 = ethosu.binary_elementwise shr %x, %four output <rounding = natural>
      : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// The reciprocal is 2^34 / 14.
// CHECK-LABEL: @small_dividend_needs_no_correction(
// CHECK-NOT:     ethosu.divide
// CHECK:         1227133513
// CHECK:         scale <1, 34>
// CHECK-NOT:     ethosu.divide
func.func @small_dividend_needs_no_correction(%x: tensor<4xi16>) -> tensor<4xi32> {
  %seven = ethosu.constant dense<7> : tensor<1xi32>
  %0 = ethosu.identity %x as <is_unsigned = true> : (tensor<4xi16>) -> tensor<4xi32>
  %1 = ethosu.divide floor %0, %seven : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @dividend_that_may_be_negative_stays(
// CHECK:         ethosu.divide floor
func.func @dividend_that_may_be_negative_stays(%x: tensor<4xi16>) -> tensor<4xi32> {
  %seven = ethosu.constant dense<7> : tensor<1xi32>
  %0 = ethosu.identity %x : (tensor<4xi16>) -> tensor<4xi32>
  %1 = ethosu.divide floor %0, %seven : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  return %1 : tensor<4xi32>
}
