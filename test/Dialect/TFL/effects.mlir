// RUN: ethosu-opt %s --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @unused_stateless_ops_go
// CHECK-NEXT:    return
func.func @unused_stateless_ops_go(%x: tensor<4xf32>) {
  %0 = tfl.pseudo_const dense<1.0> : tensor<4xf32>
  %1 = tfl.add %x, %0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %2 = tfl.placeholder : tensor<4xf32>
  %3 = tfl.no_value
  return
}

// CHECK-LABEL: @state_and_opaque_ops_stay
// CHECK-NEXT:    tfl.var_handle
// CHECK-NEXT:    tfl.read_variable
// CHECK-NEXT:    tfl.assign_variable
// CHECK-NEXT:    tfl.read_variable
// CHECK-NEXT:    tfl.opaque
func.func @state_and_opaque_ops_stay(%x: tensor<4xf32>) {
  %v = tfl.var_handle {shared_name = "v"} : () -> tensor<!tfl.resource>
  %0 = tfl.read_variable %v : (tensor<!tfl.resource>) -> tensor<4xf32>
  tfl.assign_variable %v, %x : (tensor<!tfl.resource>, tensor<4xf32>) -> ()
  %1 = tfl.read_variable %v : (tensor<!tfl.resource>) -> tensor<4xf32>
  %2 = tfl.opaque "RANDOM_UNIFORM"() : () -> tensor<4xf32>
  return
}

// CHECK-LABEL: @tensors_keep_their_place_and_identity
// CHECK-NEXT:    tfl.placeholder
// CHECK-NEXT:    tfl.placeholder
// CHECK-NEXT:    tfl.pseudo_const {{.*}} "a"
// CHECK-NEXT:    tfl.pseudo_const {{.*}} "b"
func.func @tensors_keep_their_place_and_identity() -> (tensor<i8>, tensor<i8>, tensor<i8>, tensor<i8>) {
  %0 = tfl.placeholder : tensor<i8>
  %1 = tfl.placeholder : tensor<i8>
  %2 = tfl.pseudo_const dense<1> : tensor<i8> {tfl.tensor = #tfl.tensor<name = "a">}
  %3 = tfl.pseudo_const dense<1> : tensor<i8> {tfl.tensor = #tfl.tensor<name = "b">}
  return %0, %1, %2, %3 : tensor<i8>, tensor<i8>, tensor<i8>, tensor<i8>
}
