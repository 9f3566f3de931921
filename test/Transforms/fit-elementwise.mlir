// RUN: ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u55-256 --ethosu-fit | FileCheck %s

// CHECK-LABEL: @feature_map_keeps_its_shape(
// CHECK-NEXT: ethosu.binary_elementwise add %arg0, %arg1
// CHECK-NEXT: return
func.func @feature_map_keeps_its_shape(%x: tensor<1x7x7x40xi8>, %y: tensor<1x7x7x40xi8>) -> tensor<1x7x7x40xi8> {
  %0 = ethosu.binary_elementwise add %x, %y : (tensor<1x7x7x40xi8>, tensor<1x7x7x40xi8>) -> tensor<1x7x7x40xi8>
  return %0 : tensor<1x7x7x40xi8>
}

// CHECK-LABEL: @shallow_map_keeps_its_rows(
// CHECK: ethosu.unary_elementwise abs {{.+}} -> tensor<1x32x6x16xi8>
func.func @shallow_map_keeps_its_rows(%x: tensor<1x32x32x3xi8>) -> tensor<1x32x32x3xi8> {
  %0 = ethosu.unary_elementwise abs %x : (tensor<1x32x32x3xi8>) -> tensor<1x32x32x3xi8>
  return %0 : tensor<1x32x32x3xi8>
}

// CHECK-LABEL: @name_moves_to_the_replacement(
// CHECK: ethosu.unary_elementwise abs %{{[0-9]+}} : (tensor<1x24x5x16xi8>)
// CHECK-NEXT: ethosu.view %{{.+}} {other.name = "result"}
func.func @name_moves_to_the_replacement(%x: tensor<2x3x4x5x16xi8>) -> tensor<2x3x4x5x16xi8> {
  %0 = ethosu.unary_elementwise abs %x {other.name = "result"} : (tensor<2x3x4x5x16xi8>) -> tensor<2x3x4x5x16xi8>
  return %0 : tensor<2x3x4x5x16xi8>
}

// CHECK-LABEL: @long_vector_is_folded(
// CHECK: ethosu.unary_elementwise abs
// CHECK-NOT: ethosu.assemble
func.func @long_vector_is_folded(%x: tensor<1048576xi8>) -> tensor<1048576xi8> {
  %0 = ethosu.unary_elementwise abs %x : (tensor<1048576xi8>) -> tensor<1048576xi8>
  return %0 : tensor<1048576xi8>
}

// CHECK-LABEL: @prime_vector_is_tiled(
// CHECK-COUNT-2: ethosu.unary_elementwise abs
// CHECK: ethosu.assemble
func.func @prime_vector_is_tiled(%x: tensor<65537xi8>) -> tensor<65537xi8> {
  %0 = ethosu.unary_elementwise abs %x : (tensor<65537xi8>) -> tensor<65537xi8>
  return %0 : tensor<65537xi8>
}

// CHECK-LABEL: @only_one_operand_broadcasts(
// CHECK: %[[FULL:.+]] = ethosu.view %arg0 at <0 + [2 by 16, 2 by 0, 16 by 1]>
// CHECK-NEXT: ethosu.binary_elementwise sub %[[FULL]], %arg1
func.func @only_one_operand_broadcasts(%x: tensor<1x2x1x16xi8>, %y: tensor<1x1x2x1xi8>) -> tensor<1x2x2x16xi8> {
  %0 = ethosu.binary_elementwise sub %x, %y : (tensor<1x2x1x16xi8>, tensor<1x1x2x1xi8>) -> tensor<1x2x2x16xi8>
  return %0 : tensor<1x2x2x16xi8>
}

// CHECK-LABEL: @alternating_broadcast_is_tiled(
// CHECK-COUNT-2: ethosu.binary_elementwise mul {{.+}} : (tensor<1x4x4x8xi8>, tensor<1x1x4x1xi8>)
func.func @alternating_broadcast_is_tiled(%x: tensor<2x4x4x8xi8>, %y: tensor<2x1x4x1xi8>) -> tensor<2x4x4x8xi8> {
  %0 = ethosu.binary_elementwise mul %x, %y : (tensor<2x4x4x8xi8>, tensor<2x1x4x1xi8>) -> tensor<2x4x4x8xi8>
  return %0 : tensor<2x4x4x8xi8>
}

// CHECK-LABEL: @widening_multiplies_twice(
// CHECK: dense<1>
// CHECK-NEXT: ethosu.binary_elementwise mul %arg0
// CHECK: dense<5>
// CHECK: ethosu.binary_elementwise mul {{.+}} scale <1, 2>
func.func @widening_multiplies_twice(%x: tensor<1x2x2x8xi8>) -> tensor<1x2x2x8xi32> {
  %0 = ethosu.identity %x scale <5, 2> : (tensor<1x2x2x8xi8>) -> tensor<1x2x2x8xi32>
  return %0 : tensor<1x2x2x8xi32>
}

// CHECK-LABEL: @zero_point_of_16_bits_is_subtracted(
// CHECK: dense<-32768>
// CHECK-NEXT: ethosu.binary_elementwise sub %arg0 as <is_unsigned = true>
func.func @zero_point_of_16_bits_is_subtracted(%x: tensor<1x2x2x8xi16>) -> tensor<1x2x2x8xi16> {
  %0 = ethosu.identity %x as <zero_point = 32768, is_unsigned = true> : (tensor<1x2x2x8xi16>) -> tensor<1x2x2x8xi16>
  return %0 : tensor<1x2x2x8xi16>
}

// CHECK-LABEL: @maximum_of_32_bits_selects(
// CHECK: ethosu.binary_elementwise sub %arg0, %arg1
// CHECK: ethosu.binary_elementwise mul %arg0
// CHECK: ethosu.binary_elementwise mul %arg1
// CHECK: ethosu.binary_elementwise add
func.func @maximum_of_32_bits_selects(%x: tensor<1x2x2x8xi32>, %y: tensor<1x2x2x8xi32>) -> tensor<1x2x2x8xi32> {
  %0 = ethosu.binary_elementwise max %x, %y : (tensor<1x2x2x8xi32>, tensor<1x2x2x8xi32>) -> tensor<1x2x2x8xi32>
  return %0 : tensor<1x2x2x8xi32>
}
