// RUN: ethosu-opt %s --split-input-file --tfl-quantize-edges=io-type=int8 | FileCheck %s

!q = !quant.uniform<i8:f32, 0.5>

// The edges keep their names, and a float reader keeps its DEQUANTIZE.
// CHECK-LABEL: @names(
// CHECK-SAME:      %[[X:.+]]: tensor<4x!quant.uniform<i8{{.+}}name = "x"
// CHECK-NEXT:    %[[Y:.+]] = tfl.abs %[[X]] {tfl.tensor = #tfl.tensor<name = "y">}
// CHECK-NEXT:    %[[REAL:.+]] = tfl.dequantize %[[Y]] {tfl.tensor = #tfl.tensor<name = "inner">}
// CHECK-NEXT:    %[[COS:.+]] = tfl.cos %[[REAL]]
// CHECK-NEXT:    return %[[Y]], %[[COS]]
func.func @names(%x: tensor<4xf32> {tfl.tensor = #tfl.tensor<name = "x">}) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tfl.quantize %x {tfl.tensor = #tfl.tensor<name = "quantized">} : (tensor<4xf32>) -> tensor<4x!q>
  %1 = tfl.abs %0 {tfl.tensor = #tfl.tensor<name = "inner">} : (tensor<4x!q>) -> tensor<4x!q>
  %2 = tfl.dequantize %1 {tfl.tensor = #tfl.tensor<name = "y">} : (tensor<4x!q>) -> tensor<4xf32>
  %3 = tfl.cos %2 : (tensor<4xf32>) -> tensor<4xf32>
  return %2, %3 : tensor<4xf32>, tensor<4xf32>
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
!fine = !quant.uniform<i8:f32, 0.25>
!wide = !quant.uniform<i16:f32, 0.5>

// Two scales, a float reader, and another type.
// CHECK-LABEL:   @stay(%{{.+}}: tensor<4xf32>, %{{.+}}: tensor<4xf32>, %{{.+}}: tensor<4xf32>)
// CHECK-COUNT-4:   tfl.quantize
func.func @stay(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tfl.quantize %a : (tensor<4xf32>) -> tensor<4x!q>
  %1 = tfl.quantize %a : (tensor<4xf32>) -> tensor<4x!fine>
  %2 = tfl.quantize %b : (tensor<4xf32>) -> tensor<4x!q>
  %3 = tfl.quantize %c : (tensor<4xf32>) -> tensor<4x!wide>
  %4 = tfl.cos %b : (tensor<4xf32>) -> tensor<4xf32>
  return %4 : tensor<4xf32>
}

// A subgraph that firmware does not call keeps its interface.
// CHECK-LABEL: @inner(%{{.+}}: tensor<4xf32>)
func.func @inner(%x: tensor<4xf32>) -> tensor<4x!q> {
  %0 = tfl.quantize %x : (tensor<4xf32>) -> tensor<4x!q>
  return %0 : tensor<4x!q>
}
