// RUN: ethosu-opt %s --split-input-file --allow-unregistered-dialect --ethosu-outline | FileCheck %s

!t = tensor<4xi8>
// Independent ops share a call, though a host op stands between them.
// CHECK-LABEL: @fewest_calls
// CHECK-NEXT: %[[HOST:.+]] = tfl.abs %arg0
// CHECK-NEXT: %[[CALL:.+]]:2 = call @fewest_calls_npu0(%arg0, %[[HOST]])
// CHECK-NEXT: return %[[CALL]]#0, %[[CALL]]#1
// CHECK:      func.func private @fewest_calls_npu0({{.*}} attributes {ethosu.npu}
func.func @fewest_calls(%x: !t) -> (!t, !t) {
  %0 = ethosu.identity %x : (!t) -> !t
  %1 = tfl.abs %x : (!t) -> !t
  %2 = ethosu.identity %1 : (!t) -> !t
  return %0, %2 : !t, !t
}

// -----

!t = tensor<4xi8>
// A path through the host splits the ops. Each side gets the constant.
// CHECK-LABEL: @convex
// CHECK-NEXT: %[[FIRST:.+]] = call @convex_npu0(%arg0)
// CHECK-NEXT: %[[HOST:.+]] = tfl.abs %[[FIRST]]
// CHECK-NEXT: call @convex_npu1(%[[HOST]], %[[FIRST]])
// CHECK:      private @convex_npu0
// CHECK-NEXT:   ethosu.constant
// CHECK:      private @convex_npu1
// CHECK:        ethosu.constant
func.func @convex(%x: !t) -> !t {
  %c = ethosu.constant dense<1> : !t
  %0 = ethosu.binary_elementwise add %x, %c : (!t, !t) -> !t
  %1 = tfl.abs %0 : (!t) -> !t
  %2 = ethosu.binary_elementwise add %1, %0 : (!t, !t) -> !t
  %3 = ethosu.binary_elementwise add %2, %c : (!t, !t) -> !t
  return %3 : !t
}

// -----

!t = tensor<4xi8>
// CHECK-LABEL: @effects_stay_in_order
// CHECK-NEXT: call
// CHECK-NEXT: "host.store"
// CHECK-NEXT: "host.load"
func.func @effects_stay_in_order(%x: !t) -> !t {
  %0 = ethosu.identity %x : (!t) -> !t
  "host.store"(%0) : (!t) -> ()
  %1 = "host.load"() : () -> !t
  return %1 : !t
}

// -----

!t = tensor<4xi8>
// CHECK-LABEL: @constant_results
// CHECK-NEXT: %[[CALL:.+]]:2 = call @constant_results_npu0()
// CHECK-NEXT: return %[[CALL]]#0, %[[CALL]]#1
// CHECK:      ethosu.constant
// CHECK-COUNT-2: ethosu.identity
func.func @constant_results() -> (!t, !t) {
  %c = ethosu.constant dense<1> : !t
  return %c, %c : !t, !t
}

// -----

!t = tensor<4xi8>
!a = tensor<4x!quant.uniform<i8:f32, 0.5>>
!b = tensor<4x!quant.uniform<i8:f32, 0.25>>
// The host has two tensors here, so something must write the second.
// CHECK-LABEL: @cast_of_a_cast
// CHECK: call @cast_of_a_cast_npu0
// CHECK: ethosu.identity %arg0
func.func @cast_of_a_cast(%x: !a) -> !b {
  %0 = quant.scast %x : !a to !t
  %1 = quant.scast %0 : !t to !b
  return %1 : !b
}

// -----

!t = tensor<4xi8>
// CHECK-LABEL: @names_stay_with_the_host
// CHECK-NEXT: %[[CALL:.+]] = call
// CHECK-NEXT: unrealized_conversion_cast %[[CALL]] {{.*}} {tfl.tensor = #tfl.tensor<name = "y">}
func.func @names_stay_with_the_host(%x: !t) -> !t {
  %0 = ethosu.identity %x {tfl.tensor = #tfl.tensor<name = "y">} : (!t) -> !t
  return %0 : !t
}

// -----

!small = tensor<1024xi8>
!large = tensor<1024xi32>
// The host has less to keep if the wide tensor is made when it is needed.
// CHECK-LABEL: @expansion_waits
// CHECK:      private @expansion_waits_npu0
// CHECK-NOT:    -> tensor<1024xi32>
// CHECK:      private @expansion_waits_npu1
// CHECK-NEXT:   ethosu.identity {{.*}} -> tensor<1024xi32>
func.func @expansion_waits(%x: !small) -> (!small, !large) {
  %0 = ethosu.identity %x : (!small) -> !small
  %wide = ethosu.identity %0 : (!small) -> !large
  %1 = tfl.abs %0 : (!small) -> !small
  %2 = ethosu.identity %1 : (!small) -> !small
  return %2, %wide : !small, !large
}

// No one of the wide results is worth moving, but together they are.
// CHECK:      private @small_results_wait_npu0
// CHECK-NOT:    -> tensor<16xi32>
// CHECK:      private @small_results_wait_npu1
func.func @small_results_wait(%x: tensor<16xi8>) -> tensor<16xi8> {
  %0 = ethosu.identity %x : (tensor<16xi8>) -> tensor<16xi8>
  %a = ethosu.identity %0 : (tensor<16xi8>) -> tensor<16xi32>
  %b = ethosu.identity %0 as <zero_point = 1> : (tensor<16xi8>) -> tensor<16xi32>
  %1 = tfl.abs %0 : (tensor<16xi8>) -> tensor<16xi8>
  %2 = ethosu.identity %1 : (tensor<16xi8>) -> tensor<16xi32>
  %3 = ethosu.binary_elementwise add %2, %a : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi32>
  %4 = ethosu.binary_elementwise add %3, %b : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi8>
  return %4 : tensor<16xi8>
}
