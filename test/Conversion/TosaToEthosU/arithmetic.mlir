// RUN: ethosu-opt %s --tosa-to-ethosu | FileCheck %s --implicit-check-not='= ethosu.'

// Every ethosu op has a check, so a division is no more than one.

// CHECK-LABEL: @add_cannot_overflow(
// CHECK:         = ethosu.binary_elementwise add %arg0, %arg1
// CHECK-SAME:      output <rounding = natural> {ethosu.no_overflow}
func.func @add_cannot_overflow(%a: tensor<4xi32>, %b: tensor<1xi32>) -> tensor<4xi32> {
  %y = tosa.add %a, %b : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @narrow_add_keeps_its_low_bits(
// CHECK:         %[[A:.+]] = ethosu.identity %arg0 {{.*}} -> tensor<4xi32>
// CHECK:         %[[B:.+]] = ethosu.identity %arg1 {{.*}} -> tensor<4xi32>
// CHECK:         %[[SUM:.+]] = ethosu.binary_elementwise add %[[A]], %[[B]]
// CHECK:         = ethosu.cast %[[SUM]] : (tensor<4xi32>) -> tensor<4xi8>
func.func @narrow_add_keeps_its_low_bits(%a: tensor<4xi8>, %b: tensor<4xi8>) -> tensor<4xi8> {
  %y = tosa.add %a, %b : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @sub(
// CHECK:         = ethosu.binary_elementwise sub %arg0, %arg1
// CHECK-SAME:      output <rounding = natural> {ethosu.no_overflow}
func.func @sub(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.sub %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @maximum(
// CHECK:         = ethosu.binary_elementwise max %arg0, %arg1
func.func @maximum(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.maximum %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @minimum(
// CHECK:         = ethosu.binary_elementwise min %arg0, %arg1
func.func @minimum(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.minimum %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @mul_with_a_shift_rounds(
// CHECK:         = ethosu.binary_elementwise mul %arg0, %arg1 scale <1, 5> output <rounding = natural>
func.func @mul_with_a_shift_rounds(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %shift = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %a, %b, %shift : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @mul_without_a_shift_wraps(
// CHECK:         = ethosu.wrapping mul %arg0, %arg1 :
func.func @mul_without_a_shift_wraps(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %a, %b, %shift : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @intdiv(
// CHECK:         = ethosu.divide truncate %arg0, %arg1 :
func.func @intdiv(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.intdiv %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @abs(
// CHECK:         = ethosu.unary_elementwise abs %arg0
func.func @abs(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.abs %x : (tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @clz(
// CHECK:         = ethosu.unary_elementwise clz %arg0
func.func @clz(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.clz %x : (tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @negate(
// CHECK:         %[[ZERO:.+]] = ethosu.constant dense<0>
// CHECK:         = ethosu.binary_elementwise sub %[[ZERO]], %arg0 as <zero_point = -3>
// CHECK-SAME:      output <zero_point = 7,
func.func @negate(%x: tensor<4xi8>) -> tensor<4xi8> {
  %in = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.negate %x, %in, %out : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @arithmetic_right_shift(
// CHECK:         = ethosu.wrapping shr %arg0, %arg1 :
func.func @arithmetic_right_shift(%x: tensor<4xi32>, %n: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.arithmetic_right_shift %x, %n {round = false}
      : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @arithmetic_right_shift_that_rounds(
// CHECK:         = ethosu.binary_elementwise shr %arg0, %arg1 output <rounding = natural>
func.func @arithmetic_right_shift_that_rounds(%x: tensor<4xi32>, %n: tensor<4xi32>)
    -> tensor<4xi32> {
  %y = tosa.arithmetic_right_shift %x, %n {round = true}
      : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @logical_left_shift(
// CHECK:         = ethosu.wrapping shl %arg0, %arg1 :
func.func @logical_left_shift(%x: tensor<4xi32>, %n: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.logical_left_shift %x, %n : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @narrow_logical_right_shift_takes_in_zeros(
// CHECK:         %[[X:.+]] = ethosu.identity %arg0 as <is_unsigned = true> {{.*}} -> tensor<4xi32>
// CHECK:         %[[N:.+]] = ethosu.identity %arg1 {{.*}} -> tensor<4xi32>
// CHECK:         %[[Y:.+]] = ethosu.wrapping lshr %[[X]], %[[N]] :
// CHECK:         = ethosu.cast %[[Y]] : (tensor<4xi32>) -> tensor<4xi8>
func.func @narrow_logical_right_shift_takes_in_zeros(%x: tensor<4xi8>, %n: tensor<4xi8>)
    -> tensor<4xi8> {
  %y = tosa.logical_right_shift %x, %n : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}
