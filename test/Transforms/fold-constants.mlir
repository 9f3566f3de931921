// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-simplify | FileCheck %s

// Only what feeds another ethosu op is folded, so each result is combined with an argument.
// A rescale or a gather is folded as part of a pointwise op after it.

// CHECK-LABEL: @scaled_add(
// CHECK-NEXT:    ethosu.constant dense<[16, -79]> : tensor<2xi32>
func.func @scaled_add(%x: tensor<2xi32>) -> tensor<2xi32> {
  %a = ethosu.constant dense<[10, -20]> : tensor<2xi8>
  %b = ethosu.constant dense<[3, 5]> : tensor<2xi8>
  %0 = ethosu.scaled_add sub %a as <zero_point = 2> times <factor = 3>,
      %b times <multiplier = 5, shift = 1> : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi32>
  %1 = ethosu.binary_elementwise sub %x, %0 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %1 : tensor<2xi32>
}

// CHECK-LABEL: @compare(
// CHECK-NEXT:    ethosu.constant dense<[0, 1, 1]> : tensor<3xi8>
func.func @compare(%x: tensor<3xi8>) -> tensor<3xi8> {
  %a = ethosu.constant dense<[1, 2, 3]> : tensor<3xi32>
  %b = ethosu.constant dense<2> : tensor<1xi32>
  %0 = ethosu.compare ge %a, %b : (tensor<3xi32>, tensor<1xi32>) -> tensor<3xi8>
  %1 = ethosu.binary_elementwise sub %x, %0 : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  return %1 : tensor<3xi8>
}

// CHECK-LABEL: @select(
// CHECK-NEXT:    ethosu.constant dense<[1, 9, 3]>
func.func @select(%x: tensor<3xi32>) -> tensor<3xi32> {
  %c = ethosu.constant dense<[1, 0, 1]> : tensor<3xi8>
  %a = ethosu.constant dense<[1, 2, 3]> : tensor<3xi32>
  %b = ethosu.constant dense<9> : tensor<1xi32>
  %0 = ethosu.select %c, %a, %b : (tensor<3xi8>, tensor<3xi32>, tensor<1xi32>) -> tensor<3xi32>
  %1 = ethosu.binary_elementwise sub %x, %0 : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  return %1 : tensor<3xi32>
}

// CHECK-LABEL: @logic(
// CHECK-NEXT:    ethosu.constant dense<[6, -11]>
func.func @logic(%x: tensor<2xi32>) -> tensor<2xi32> {
  %a = ethosu.constant dense<[12, -1]> : tensor<2xi32>
  %b = ethosu.constant dense<10> : tensor<1xi32>
  %0 = ethosu.logic xor %a, %b : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
  %1 = ethosu.binary_elementwise sub %x, %0 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %1 : tensor<2xi32>
}

// CHECK-LABEL: @divisions_differ_below_zero(
// CHECK:         ethosu.constant dense<[3, -3, -3]>
// CHECK:         ethosu.constant dense<[3, -4, -4]>
// CHECK:         ethosu.constant dense<[1, 1, -1]>
func.func @divisions_differ_below_zero(%x: tensor<3xi32>) -> tensor<3xi32> {
  %a = ethosu.constant dense<[7, -7, 7]> : tensor<3xi32>
  %b = ethosu.constant dense<[2, 2, -2]> : tensor<3xi32>
  %0 = ethosu.divide truncate %a, %b : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  %1 = ethosu.binary_elementwise sub %x, %0 : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  %2 = ethosu.divide floor %a, %b : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  %3 = ethosu.binary_elementwise sub %1, %2 : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  %4 = ethosu.divide floor_remainder %a, %b : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  %5 = ethosu.binary_elementwise sub %3, %4 : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  return %5 : tensor<3xi32>
}

// CHECK-LABEL: @wrapping(
// CHECK:         ethosu.constant dense<[4, -9]>
// CHECK:         ethosu.constant dense<[16, -18]>
// CHECK:         ethosu.constant dense<[67108864, -5]>
// CHECK:         ethosu.constant dense<[67108864, 2147483643]>
func.func @wrapping(%x: tensor<2xi32>) -> tensor<2xi32> {
  %a = ethosu.constant dense<[1073741825, -9]> : tensor<2xi32>
  %b = ethosu.constant dense<[4, 1]> : tensor<2xi32>
  %0 = ethosu.wrapping mul %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %1 = ethosu.binary_elementwise sub %x, %0 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %2 = ethosu.wrapping shl %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %3 = ethosu.binary_elementwise sub %1, %2 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %4 = ethosu.wrapping shr %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %5 = ethosu.binary_elementwise sub %3, %4 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %6 = ethosu.wrapping lshr %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %7 = ethosu.binary_elementwise sub %5, %6 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %7 : tensor<2xi32>
}

// CHECK-LABEL: @cast(
// CHECK-NEXT:    ethosu.constant dense<[1, -56]> : tensor<2xi8>
func.func @cast(%x: tensor<2xi8>) -> tensor<2xi8> {
  %a = ethosu.constant dense<[257, 200]> : tensor<2xi32>
  %0 = ethosu.cast %a : (tensor<2xi32>) -> tensor<2xi8>
  %1 = ethosu.binary_elementwise sub %x, %0 : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  return %1 : tensor<2xi8>
}

// CHECK-LABEL: @lookup_keeps_7_bits_of_fraction(
// CHECK-NEXT:    ethosu.constant dense<38400> : tensor<2xi32>
func.func @lookup_keeps_7_bits_of_fraction(%x: tensor<2xi32>) -> tensor<2xi32> {
  %a = ethosu.constant dense<[0, 77]> : tensor<2xi16>
  %0 = ethosu.lookup %a {table = dense<300> : tensor<513xi16>} : (tensor<2xi16>) -> tensor<2xi32>
  %1 = ethosu.binary_elementwise sub %x, %0 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %1 : tensor<2xi32>
}

// CHECK-LABEL: @prelu(
// CHECK-NEXT:    ethosu.constant dense<[20, -6]>
func.func @prelu(%x: tensor<2xi32>) -> tensor<2xi32> {
  %a = ethosu.constant dense<[10, -8]> : tensor<2xi8>
  %slope = ethosu.constant dense<3> : tensor<1xi8>
  %0 = ethosu.prelu %a, %slope positive <2, 0> negative <1, 2>
      : (tensor<2xi8>, tensor<1xi8>) -> tensor<2xi8>
  %1 = ethosu.identity %0 : (tensor<2xi8>) -> tensor<2xi32>
  %2 = ethosu.binary_elementwise sub %x, %1 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %2 : tensor<2xi32>
}

// CHECK-LABEL: @rescale(
// CHECK-NEXT:    ethosu.constant dense<[18, 20]>
func.func @rescale(%x: tensor<2xi32>) -> tensor<2xi32> {
  %a = ethosu.constant dense<[10, 20]> : tensor<2xi32>
  %0 = ethosu.rescale %a bias [2, -4] multiplier [3, 5] shift [1, 2]
      : (tensor<2xi32>) -> tensor<2xi32>
  %1 = ethosu.unary_elementwise abs %0 : (tensor<2xi32>) -> tensor<2xi32>
  %2 = ethosu.binary_elementwise sub %x, %1 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %2 : tensor<2xi32>
}

// CHECK-LABEL: @gather(
// CHECK{LITERAL}: dense<[[[7], [5]]]>
func.func @gather(%x: tensor<1x2x1xi32>) -> tensor<1x2x1xi32> {
  %a = ethosu.constant dense<[[[5], [6], [7]]]> : tensor<1x3x1xi32>
  %indices = ethosu.constant dense<[[2, 0]]> : tensor<1x2xi32>
  %0 = ethosu.gather %a at %indices : (tensor<1x3x1xi32>, tensor<1x2xi32>) -> tensor<1x2x1xi32>
  %1 = ethosu.unary_elementwise abs %0 : (tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  %2 = ethosu.binary_elementwise sub %x, %1
      : (tensor<1x2x1xi32>, tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  return %2 : tensor<1x2x1xi32>
}
