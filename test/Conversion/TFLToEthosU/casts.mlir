// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s --implicit-check-not=cpu_reason

!a = !quant.uniform<i8:f32, 0.5:-3>
!b = !quant.uniform<i8:f32, 0.125:7>
!unsigned = !quant.uniform<u8:f32, 0.75:200>

// CHECK-LABEL: @cast_extends_an_unsigned_number_with_zeros(
// CHECK:         ethosu.identity %{{[0-9]+}} as <is_unsigned = true> : (tensor<4xi8>) -> tensor<4xi32>
func.func @cast_extends_an_unsigned_number_with_zeros(%x: tensor<4xui8>) -> tensor<4xi32> {
  %y = tfl.cast %x : (tensor<4xui8>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @quantize_rescales(
// CHECK:         ethosu.identity %{{[0-9]+}} as <zero_point = 200, is_unsigned = true>
// CHECK-SAME:      scale <1610612736, 30> output <zero_point = -3> :
func.func @quantize_rescales(%x: tensor<4x!unsigned>) -> tensor<4x!a> {
  %y = tfl.quantize %x : (tensor<4x!unsigned>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}

// CHECK-LABEL: @float_island_becomes_a_table(
// CHECK-NEXT:    quant.scast
// CHECK-NEXT:    ethosu.identity {{.+}} output <activation = table
// CHECK-NEXT:    quant.scast
// CHECK-NEXT:    return
func.func @float_island_becomes_a_table(%x: tensor<4x!a>) -> tensor<4x!b> {
  %two = tfl.pseudo_const dense<2.0> : tensor<f32>
  %0 = tfl.dequantize %x : (tensor<4x!a>) -> tensor<4xf32>
  %1 = tfl.sin %0 : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tfl.pow %1, %two : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %3 = tfl.add %2, %0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %y = tfl.quantize %3 : (tensor<4xf32>) -> tensor<4x!b>
  return %y : tensor<4x!b>
}
