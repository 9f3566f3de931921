// RUN: ethosu-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @transposes_cancel
// CHECK-NEXT: return %arg0
func.func @transposes_cancel(%x: tensor<3x4xi8>) -> tensor<3x4xi8> {
  %0 = ethosu.view %x at <0 + [4 by 1, 3 by 4]> : tensor<3x4xi8> -> tensor<4x3xi8>
  %1 = ethosu.view %0 at <0 + [3 by 1, 4 by 3]> : tensor<4x3xi8> -> tensor<3x4xi8>
  return %1 : tensor<3x4xi8>
}

// CHECK-LABEL: @slice_of_a_reversal
// CHECK-NEXT: %[[VIEW:.+]] = ethosu.view %arg0 at <9 + [3 by -2]>
// CHECK-NEXT: return %[[VIEW]]
func.func @slice_of_a_reversal(%x: tensor<12xi8>) -> tensor<3xi8> {
  %0 = ethosu.view %x at <11 + [12 by -1]> : tensor<12xi8> -> tensor<12xi8>
  %1 = ethosu.view %0 at <2 + [3 by 2]> : tensor<12xi8> -> tensor<3xi8>
  return %1 : tensor<3xi8>
}

// CHECK-LABEL: @views_without_common_strides_stay
// CHECK-COUNT-2: ethosu.view
func.func @views_without_common_strides_stay(%x: tensor<3x4xi8>) -> tensor<5xi8> {
  %0 = ethosu.view %x at <0 + [4 by 1, 3 by 4]> : tensor<3x4xi8> -> tensor<4x3xi8>
  %1 = ethosu.view %0 at <0 + [5 by 1]> : tensor<4x3xi8> -> tensor<5xi8>
  return %1 : tensor<5xi8>
}

// CHECK-LABEL: @view_of_one_piece
// CHECK-NEXT: return %arg1
func.func @view_of_one_piece(%a: tensor<4xi8>, %b: tensor<4xi8>) -> tensor<4xi8> {
  %0 = ethosu.assemble %a at <0 + [4 by 2]>, %b at <1 + [4 by 2]> : (tensor<4xi8>, tensor<4xi8>) -> tensor<8xi8>
  %1 = ethosu.view %0 at <1 + [4 by 2]> : tensor<8xi8> -> tensor<4xi8>
  return %1 : tensor<4xi8>
}
