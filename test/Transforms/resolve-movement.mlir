// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-resolve-movement | FileCheck %s --implicit-check-not=ethosu.identity

!t = tensor<1x4x4x8xi8>
!half = tensor<1x4x4x4xi8>
!both = tensor<1x4x4x16xi8>

// CHECK-LABEL: @slice_is_read_with_strides
// CHECK-NEXT: ethosu.view %arg0 at <4 + [16 by 8, 4 by 1]>
// CHECK-NEXT: abs
func.func @slice_is_read_with_strides(%x: !t) -> !half attributes {ethosu.npu} {
  %0 = ethosu.view %x at <4 + [16 by 8, 4 by 1]> : !t -> !half
  %1 = ethosu.unary_elementwise abs %0 : (!half) -> !half
  return %1 : !half
}

// No input has swapped strides, but the output of a copy may.
// CHECK-LABEL: @transposed_input_is_copied_once
// CHECK:      %[[COPY:.+]] = ethosu.identity
// CHECK-NEXT: %[[DENSE:.+]] = ethosu.assemble %[[COPY]] at <0 + [4 by 8, 4 by 32, 8 by 1]>
// CHECK-NEXT: mul %[[DENSE]], %[[DENSE]]
func.func @transposed_input_is_copied_once(%x: !t) -> !t attributes {ethosu.npu} {
  %0 = ethosu.view %x at <0 + [4 by 8, 4 by 32, 8 by 1]> : !t -> !t
  %1 = ethosu.binary_elementwise mul %0, %0 : (!t, !t) -> !t
  return %1 : !t
}

// A piece is written in place even if another op reads it there.
// CHECK-LABEL: @pieces_are_written_in_place
// CHECK-NEXT: %[[A:.+]] = ethosu.unary_elementwise abs %arg0
// CHECK-NEXT: %[[B:.+]] = ethosu.unary_elementwise abs %[[A]]
// CHECK-NEXT: ethosu.assemble %[[A]] at {{.*}}, %[[B]] at
func.func @pieces_are_written_in_place(%x: !t) -> !both attributes {ethosu.npu} {
  %0 = ethosu.unary_elementwise abs %x : (!t) -> !t
  %1 = ethosu.unary_elementwise abs %0 : (!t) -> !t
  %2 = ethosu.assemble %0 at <0 + [16 by 16, 8 by 1]>, %1 at <8 + [16 by 16, 8 by 1]> : (!t, !t) -> !both
  return %2 : !both
}

// CHECK-LABEL: @piece_used_twice
// CHECK-NEXT: %[[A:.+]] = ethosu.unary_elementwise abs
// CHECK-NEXT: %[[COPY:.+]] = ethosu.identity %[[A]]
// CHECK-NEXT: ethosu.assemble %[[COPY]] at {{.*}}, %[[A]] at
func.func @piece_used_twice(%x: !t) -> !both attributes {ethosu.npu} {
  %0 = ethosu.unary_elementwise abs %x : (!t) -> !t
  %1 = ethosu.assemble %0 at <0 + [16 by 16, 8 by 1]>, %0 at <8 + [16 by 16, 8 by 1]> : (!t, !t) -> !both
  return %1 : !both
}

// The host sees dense tensors, so neither of these can lie in an assembly.
// CHECK-LABEL: @argument_and_result_as_pieces
// CHECK-NEXT: %[[A:.+]] = ethosu.unary_elementwise abs
// CHECK-NEXT: ethosu.identity %arg0
// CHECK-NEXT: ethosu.identity %[[A]]
// CHECK:      return %[[A]],
func.func @argument_and_result_as_pieces(%x: !t) -> (!t, !both) attributes {ethosu.npu} {
  %0 = ethosu.unary_elementwise abs %x : (!t) -> !t
  %1 = ethosu.assemble %x at <0 + [16 by 16, 8 by 1]>, %0 at <8 + [16 by 16, 8 by 1]> : (!t, !t) -> !both
  return %0, %1 : !t, !both
}

// CHECK-LABEL: @each_result_has_its_own_bytes
// CHECK-NEXT: %[[A:.+]] = ethosu.unary_elementwise abs
// CHECK:      ethosu.identity %arg0
// CHECK:      ethosu.identity %[[A]]
// CHECK:      return %{{[0-9]+}}, %[[A]],
func.func @each_result_has_its_own_bytes(%x: !t) -> (!t, !t, !t) attributes {ethosu.npu} {
  %0 = ethosu.unary_elementwise abs %x : (!t) -> !t
  return %x, %0, %0 : !t, !t, !t
}

// CHECK-LABEL: @reshaped_result_is_free
// CHECK-NEXT: abs
// CHECK-NEXT: ethosu.view
// CHECK-NEXT: return
func.func @reshaped_result_is_free(%x: !t) -> tensor<128xi8> attributes {ethosu.npu} {
  %0 = ethosu.unary_elementwise abs %x : (!t) -> !t
  %1 = ethosu.view %0 : !t -> tensor<128xi8>
  return %1 : tensor<128xi8>
}

// CHECK-LABEL: @splat_becomes_a_scalar
// CHECK-NEXT: ethosu.constant dense<3> : tensor<1x1x1x1xi8>
func.func @splat_becomes_a_scalar(%x: !t) -> !t attributes {ethosu.npu} {
  %c = ethosu.constant dense<3> : !t
  %0 = ethosu.binary_elementwise sub %c, %x : (!t, !t) -> !t
  return %0 : !t
}

// No stride is 0, so each repetition is a copy.
// CHECK-LABEL: @repetition
// CHECK-COUNT-3: ethosu.identity
func.func @repetition(%x: !t) -> tensor<3x4x4x8xi8> attributes {ethosu.npu} {
  %0 = ethosu.view %x at <0 + [3 by 0, 128 by 1]> : !t -> tensor<3x4x4x8xi8>
  return %0 : tensor<3x4x4x8xi8>
}
