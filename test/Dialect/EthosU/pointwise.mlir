// RUN: ethosu-opt %s | ethosu-opt | FileCheck %s
// RUN: ethosu-opt %s --mlir-print-op-generic | ethosu-opt | FileCheck %s
// RUN: ethosu-opt %s --emit-bytecode | ethosu-opt | FileCheck %s

// CHECK-LABEL: @scaled_add(
// CHECK-NEXT:    ethosu.scaled_add add %arg0 times <>, %arg1 times <factor = 2> :
// CHECK-NEXT:    ethosu.scaled_add sub %0 as <zero_point = -3> times <factor = 3>,
// CHECK-SAME:      %arg1 as <zero_point = 7> times <multiplier = 5, shift = 2, rounding = tfl>
// CHECK-SAME:      scale <9, 4> output <zero_point = 1, max = 99> :
func.func @scaled_add(%a: tensor<2x4xi8>, %b: tensor<1x4xi8>) -> tensor<2x4xi8> {
  %0 = ethosu.scaled_add add %a times <>, %b times <factor = 2>
      : (tensor<2x4xi8>, tensor<1x4xi8>) -> tensor<2x4xi8>
  %1 = ethosu.scaled_add sub %0 as <zero_point = -3> times <factor = 3>,
      %b as <zero_point = 7> times <multiplier = 5, shift = 2, rounding = tfl>
      scale <9, 4> output <zero_point = 1, max = 99>
      : (tensor<2x4xi8>, tensor<1x4xi8>) -> tensor<2x4xi8>
  return %1 : tensor<2x4xi8>
}

// CHECK-LABEL: @compare_and_select(
// CHECK-NEXT:    ethosu.compare ge %arg0 as <zero_point = -3>, %arg1 as <zero_point = 7> :
// CHECK-NEXT:    ethosu.select %0, %arg0, %arg1 :
func.func @compare_and_select(%a: tensor<4xi8>, %b: tensor<1xi8>) -> tensor<4xi8> {
  %0 = ethosu.compare ge %a as <zero_point = -3>, %b as <zero_point = 7>
      : (tensor<4xi8>, tensor<1xi8>) -> tensor<4xi8>
  %1 = ethosu.select %0, %a, %b : (tensor<4xi8>, tensor<4xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

// CHECK-LABEL: @logic(
// CHECK-NEXT:    ethosu.logic xor %arg0, %arg1 :
// CHECK-NEXT:    ethosu.logic or boolean %0, %arg1 :
func.func @logic(%a: tensor<4xi8>, %b: tensor<4xi8>) -> tensor<4xi8> {
  %0 = ethosu.logic xor %a, %b : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  %1 = ethosu.logic or boolean %0, %b : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

// CHECK-LABEL: @divide_wrap_and_cast(
// CHECK-NEXT:    ethosu.divide floor_remainder %arg0, %arg1 :
// CHECK-NEXT:    ethosu.wrapping lshr %0, %arg1 :
// CHECK-NEXT:    ethosu.cast %1 : (tensor<4xi32>) -> tensor<4xi64>
func.func @divide_wrap_and_cast(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi64> {
  %0 = ethosu.divide floor_remainder %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %1 = ethosu.wrapping lshr %0, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %2 = ethosu.cast %1 : (tensor<4xi32>) -> tensor<4xi64>
  return %2 : tensor<4xi64>
}

// CHECK-LABEL: @lookup(
// CHECK-NEXT:    ethosu.lookup %arg0 {table = dense<300> : tensor<256xi16>} :
// CHECK-NEXT:    ethosu.lookup %0 {table = dense<-7> : tensor<513xi16>} :
func.func @lookup(%x: tensor<4xi8>) -> tensor<4xi32> {
  %0 = ethosu.lookup %x {table = dense<300> : tensor<256xi16>} : (tensor<4xi8>) -> tensor<4xi16>
  %1 = ethosu.lookup %0 {table = dense<-7> : tensor<513xi16>} : (tensor<4xi16>) -> tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @prelu(
// CHECK-NEXT:    ethosu.prelu %arg0 as <zero_point = -3>, %arg1 as <zero_point = 7>
// CHECK-SAME:      positive <3, 1> negative <5, 9> output <zero_point = 1> :
func.func @prelu(%x: tensor<4xi8>, %slopes: tensor<1xi8>) -> tensor<4xi8> {
  %0 = ethosu.prelu %x as <zero_point = -3>, %slopes as <zero_point = 7>
      positive <3, 1> negative <5, 9> output <zero_point = 1>
      : (tensor<4xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}

// CHECK-LABEL: @rescale_and_gather(
// CHECK-NEXT:    ethosu.rescale %arg0 as <zero_point = -3> bias [1, 2] multiplier [3, 5] shift [4]
// CHECK-SAME:      output <min = 0> :
// CHECK-NEXT:    ethosu.gather %0 at %arg1 :
func.func @rescale_and_gather(%x: tensor<4x6x2xi8>, %indices: tensor<2x3xi32>) -> tensor<4x3x2xi8> {
  %0 = ethosu.rescale %x as <zero_point = -3> bias [1, 2] multiplier [3, 5] shift [4]
      output <min = 0> : (tensor<4x6x2xi8>) -> tensor<4x6x2xi8>
  %1 = ethosu.gather %0 at %indices : (tensor<4x6x2xi8>, tensor<2x3xi32>) -> tensor<4x3x2xi8>
  return %1 : tensor<4x3x2xi8>
}
