// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s --implicit-check-not=ethosu.

// Every ethosu op has a check, so a comparison or a selection is no more than one.

!a = !quant.uniform<i8:f32, 0.5:-3>
!b = !quant.uniform<i8:f32, 0.125:7>

// CHECK-LABEL: @equal(
// CHECK:         ethosu.compare eq %arg0, %arg1 :
func.func @equal(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi1> {
  %y = tfl.equal %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @not_equal(
// CHECK:         ethosu.compare ne %arg0, %arg1 :
func.func @not_equal(%a: tensor<4xi32>, %b: tensor<1xi32>) -> tensor<4xi1> {
  %y = tfl.not_equal %a, %b : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @greater(
// CHECK-DAG:     %[[A:.+]] = quant.scast %arg0
// CHECK-DAG:     %[[B:.+]] = quant.scast %arg1
// CHECK:         ethosu.compare gt %[[A]] as <zero_point = -3>, %[[B]] as <zero_point = -3> :
func.func @greater(%a: tensor<4x!a>, %b: tensor<4x!a>) -> tensor<4xi1> {
  %y = tfl.greater %a, %b : (tensor<4x!a>, tensor<4x!a>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @greater_equal(
// CHECK:         ethosu.compare ge %arg0, %arg1 :
func.func @greater_equal(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi1> {
  %y = tfl.greater_equal %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @less_swaps_its_operands(
// CHECK:         ethosu.compare gt %arg1, %arg0 :
func.func @less_swaps_its_operands(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi1> {
  %y = tfl.less %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @less_equal_swaps_its_operands(
// CHECK:         ethosu.compare ge %arg1, %arg0 :
func.func @less_equal_swaps_its_operands(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi1> {
  %y = tfl.less_equal %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// The kernel rescales both operands before it compares them.
// CHECK-LABEL: @operands_of_two_scales(
// CHECK:         %[[A:.+]] = ethosu.identity {{.*}} : tensor<256xi32>
// CHECK:         %[[B:.+]] = ethosu.identity {{.*}} : tensor<256xi32>
// CHECK:         ethosu.compare gt %[[A]], %[[B]] :
func.func @operands_of_two_scales(%a: tensor<4x!a>, %b: tensor<4x!b>) -> tensor<4xi1> {
  %y = tfl.greater %a, %b : (tensor<4x!a>, tensor<4x!b>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @logical_and(
// CHECK:         ethosu.logic and boolean
func.func @logical_and(%a: tensor<4xi1>, %b: tensor<4xi1>) -> tensor<4xi1> {
  %y = tfl.logical_and %a, %b : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @logical_or(
// CHECK:         ethosu.logic or boolean
func.func @logical_or(%a: tensor<4xi1>, %b: tensor<4xi1>) -> tensor<4xi1> {
  %y = tfl.logical_or %a, %b : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @logical_not(
// CHECK:         %[[ONE:.+]] = ethosu.constant dense<1>
// CHECK:         ethosu.logic xor boolean %{{[0-9]+}}, %[[ONE]] :
func.func @logical_not(%x: tensor<4xi1>) -> tensor<4xi1> {
  %y = tfl.logical_not %x : (tensor<4xi1>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @select(
// CHECK:         ethosu.select %{{[0-9]+}}, %arg1, %arg2 :
func.func @select(%c: tensor<4xi1>, %a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = tfl.select %c, %a, %b : (tensor<4xi1>, tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @select_by_a_vector_takes_whole_rows(
// CHECK:         %[[ROWS:.+]] = ethosu.view %{{[0-9]+}} : tensor<4xi8> -> tensor<4x1xi8>
// CHECK:         ethosu.select %[[ROWS]], %arg1, %arg2 :
func.func @select_by_a_vector_takes_whole_rows(%c: tensor<4xi1>, %a: tensor<4x4xi32>, %b: tensor<4x4xi32>)
    -> tensor<4x4xi32> {
  %y = tfl.select %c, %a, %b : (tensor<4xi1>, tensor<4x4xi32>, tensor<4x4xi32>) -> tensor<4x4xi32>
  return %y : tensor<4x4xi32>
}

// CHECK-LABEL: @select_v2_broadcasts(
// CHECK:         ethosu.select %{{[0-9]+}}, %arg1, %arg2
// CHECK-SAME:      : (tensor<3x1xi8>, tensor<1x4xi32>, tensor<3x4xi32>)
func.func @select_v2_broadcasts(%c: tensor<3x1xi1>, %a: tensor<1x4xi32>, %b: tensor<3x4xi32>)
    -> tensor<3x4xi32> {
  %y = tfl.select_v2 %c, %a, %b
      : (tensor<3x1xi1>, tensor<1x4xi32>, tensor<3x4xi32>) -> tensor<3x4xi32>
  return %y : tensor<3x4xi32>
}
