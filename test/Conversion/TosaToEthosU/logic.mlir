// RUN: ethosu-opt %s --tosa-to-ethosu | FileCheck %s --implicit-check-not=ethosu.

// Every ethosu op has a check, so a comparison or a selection is no more than one.

// CHECK-LABEL: @equal(
// CHECK:         ethosu.compare eq %arg0, %arg1 :
func.func @equal(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi1> {
  %y = tosa.equal %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @greater(
// CHECK:         ethosu.compare gt %arg0, %arg1 :
func.func @greater(%a: tensor<4xi32>, %b: tensor<1xi32>) -> tensor<4xi1> {
  %y = tosa.greater %a, %b : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @greater_equal(
// CHECK:         ethosu.compare ge %arg0, %arg1 :
func.func @greater_equal(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi1> {
  %y = tosa.greater_equal %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @select(
// CHECK:         ethosu.select %{{[0-9]+}}, %arg1, %arg2 :
func.func @select(%c: tensor<4xi1>, %a: tensor<4xi16>, %b: tensor<1xi16>) -> tensor<4xi16> {
  %y = tosa.select %c, %a, %b : (tensor<4xi1>, tensor<4xi16>, tensor<1xi16>) -> tensor<4xi16>
  return %y : tensor<4xi16>
}

// CHECK-LABEL: @logical_and(
// CHECK:         ethosu.logic and boolean
func.func @logical_and(%a: tensor<4xi1>, %b: tensor<4xi1>) -> tensor<4xi1> {
  %y = tosa.logical_and %a, %b : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @logical_or(
// CHECK:         ethosu.logic or boolean
func.func @logical_or(%a: tensor<4xi1>, %b: tensor<4xi1>) -> tensor<4xi1> {
  %y = tosa.logical_or %a, %b : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @logical_xor(
// CHECK:         ethosu.logic xor boolean
func.func @logical_xor(%a: tensor<4xi1>, %b: tensor<4xi1>) -> tensor<4xi1> {
  %y = tosa.logical_xor %a, %b : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @logical_not(
// CHECK:         %[[ONE:.+]] = ethosu.constant dense<1>
// CHECK:         ethosu.logic xor boolean %{{[0-9]+}}, %[[ONE]] :
func.func @logical_not(%x: tensor<4xi1>) -> tensor<4xi1> {
  %y = tosa.logical_not %x : (tensor<4xi1>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @bitwise_and(
// CHECK:         ethosu.logic and %arg0, %arg1 :
func.func @bitwise_and(%a: tensor<4xi8>, %b: tensor<4xi8>) -> tensor<4xi8> {
  %y = tosa.bitwise_and %a, %b : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @bitwise_or(
// CHECK:         ethosu.logic or %arg0, %arg1 :
func.func @bitwise_or(%a: tensor<4xi16>, %b: tensor<4xi16>) -> tensor<4xi16> {
  %y = tosa.bitwise_or %a, %b : (tensor<4xi16>, tensor<4xi16>) -> tensor<4xi16>
  return %y : tensor<4xi16>
}

// CHECK-LABEL: @bitwise_xor(
// CHECK:         ethosu.logic xor %arg0, %arg1 :
func.func @bitwise_xor(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.bitwise_xor %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @bitwise_not(
// CHECK:         %[[ONES:.+]] = ethosu.constant dense<-1>
// CHECK:         ethosu.logic xor %arg0, %[[ONES]] :
func.func @bitwise_not(%x: tensor<4xi16>) -> tensor<4xi16> {
  %y = tosa.bitwise_not %x : (tensor<4xi16>) -> tensor<4xi16>
  return %y : tensor<4xi16>
}
