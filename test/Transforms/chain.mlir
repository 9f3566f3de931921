// RUN: ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u85-256 --ethosu-chain \
// RUN:   | FileCheck %s --implicit-check-not=ethosu.chained

// RUN: ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u55-128 --ethosu-chain \
// RUN:   | FileCheck %s --check-prefix=U55 --implicit-check-not=ethosu.chained
// U55: ethos-u55-128

// RUN: not ethosu-opt %s --ethosu-chain 2>&1 | FileCheck %s --check-prefix=NO-SYSTEM
// NO-SYSTEM: error: the module has no 'ethosu.system'

!t = tensor<1x4x4x16xi8>
!pixel = tensor<1x1x1x16xi8>
!wide = tensor<1x4x4x16xi16>

// CHECK-LABEL: @only_elementwise_ops_follow(
// CHECK:      ethosu.conv2d
// CHECK-NEXT: ethosu.binary_elementwise add {{.*}} {ethosu.chained}
// CHECK-NEXT: ethosu.conv2d
// CHECK-LABEL: @only_elementwise_ops_follow_lean(
// CHECK:      ethosu.binary_elementwise add
func.func @only_elementwise_ops_follow(%x: !t) -> !t attributes {ethosu.npu} {
  %w = ethosu.constant dense<1> : tensor<16x1x1x16xi8>
  %0 = ethosu.conv2d %x, %w : (!t, tensor<16x1x1x16xi8>) -> !t
  %1 = ethosu.binary_elementwise add %x, %0 : (!t, !t) -> !t
  %2 = ethosu.conv2d %1, %w : (!t, tensor<16x1x1x16xi8>) -> !t
  return %2 : !t
}

// CHECK-LABEL: @at_most_four_ops(
// CHECK-NEXT: scale <2, 0> :
// CHECK-NEXT: scale <3, 0> {ethosu.chained}
// CHECK-NEXT: scale <4, 0> {ethosu.chained}
// CHECK-NEXT: scale <5, 0> {ethosu.chained}
// CHECK-NEXT: scale <6, 0> :
// CHECK-NEXT: scale <7, 0> {ethosu.chained}
func.func @at_most_four_ops(%x: !t) -> !t attributes {ethosu.npu} {
  %0 = ethosu.identity %x scale <2, 0> : (!t) -> !t
  %1 = ethosu.identity %0 scale <3, 0> : (!t) -> !t
  %2 = ethosu.identity %1 scale <4, 0> : (!t) -> !t
  %3 = ethosu.identity %2 scale <5, 0> : (!t) -> !t
  %4 = ethosu.identity %3 scale <6, 0> : (!t) -> !t
  %5 = ethosu.identity %4 scale <7, 0> : (!t) -> !t
  return %5 : !t
}

// CHECK-LABEL: @at_most_three_maps_in_memory(
// CHECK-NEXT: add %arg0, %arg1 :
// CHECK-NEXT: sub %0, %arg2 {ethosu.chained}
// CHECK-NEXT: mul %1, %arg3 :
func.func @at_most_three_maps_in_memory(%a: !t, %b: !t, %c: !t, %d: !t) -> !t attributes {ethosu.npu} {
  %0 = ethosu.binary_elementwise add %a, %b : (!t, !t) -> !t
  %1 = ethosu.binary_elementwise sub %0, %c : (!t, !t) -> !t
  %2 = ethosu.binary_elementwise mul %1, %d : (!t, !t) -> !t
  return %2 : !t
}

// CHECK-LABEL: @result_with_two_users_is_stored(
func.func @result_with_two_users_is_stored(%x: !t) -> (!t, !t) attributes {ethosu.npu} {
  %0 = ethosu.identity %x scale <2, 0> : (!t) -> !t
  %1 = ethosu.identity %0 scale <3, 0> : (!t) -> !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: @result_that_is_broadcast_is_stored(
func.func @result_that_is_broadcast_is_stored(%x: !t, %y: !pixel) -> !t attributes {ethosu.npu} {
  %0 = ethosu.identity %y scale <2, 0> : (!pixel) -> !pixel
  %1 = ethosu.binary_elementwise add %x, %0 : (!t, !pixel) -> !t
  return %1 : !t
}

// CHECK-LABEL: @result_that_is_read_as_unsigned_is_stored(
func.func @result_that_is_read_as_unsigned_is_stored(%x: !t) -> !t attributes {ethosu.npu} {
  %0 = ethosu.identity %x scale <2, 0> : (!t) -> !t
  %1 = ethosu.identity %0 as <is_unsigned = true> scale <3, 0> : (!t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @copies_stay_apart(
func.func @copies_stay_apart(%x: !t) -> !t attributes {ethosu.npu} {
  %0 = ethosu.identity %x : (!t) -> !t
  %1 = ethosu.identity %0 scale <2, 0> : (!t) -> !t
  %2 = ethosu.identity %1 : (!t) -> !t
  return %2 : !t
}

// CHECK-LABEL: @producer_moves_to_its_user(
// CHECK-NEXT: scale <5, 0> :
// CHECK-NEXT: scale <2, 0> :
// CHECK-NEXT: scale <3, 0> {ethosu.chained}
func.func @producer_moves_to_its_user(%x: !t, %y: !t) -> (!t, !t) attributes {ethosu.npu} {
  %0 = ethosu.identity %x scale <2, 0> : (!t) -> !t
  %other = ethosu.identity %y scale <5, 0> : (!t) -> !t
  %1 = ethosu.identity %0 scale <3, 0> : (!t) -> !t
  return %1, %other : !t, !t
}

// CHECK-LABEL: @producer_with_a_larger_input_stays(
// CHECK-NEXT: scale <2, 0> :
// CHECK-NEXT: scale <5, 0> :
// CHECK-NEXT: scale <3, 0> :
func.func @producer_with_a_larger_input_stays(%x: !wide, %y: !t) -> (!t, !t) attributes {ethosu.npu} {
  %0 = ethosu.identity %x scale <2, 0> : (!wide) -> !t
  %other = ethosu.identity %y scale <5, 0> : (!t) -> !t
  %1 = ethosu.identity %0 scale <3, 0> : (!t) -> !t
  return %1, %other : !t, !t
}
