// RUN: ethosu-opt %s --tosa-to-ethosu | FileCheck %s

// CHECK-LABEL: @reduce_sum(
// CHECK-NEXT:    ethosu.reduce sum %arg0 {{.*}} -> tensor<1x4xi32>
func.func @reduce_sum(%x: tensor<3x4xi32>) -> tensor<1x4xi32> {
  %y = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<3x4xi32>) -> tensor<1x4xi32>
  return %y : tensor<1x4xi32>
}

// CHECK-LABEL: @reduce_max(
// CHECK-NEXT:    ethosu.reduce max %arg0 {{.*}} -> tensor<3x1xi8>
func.func @reduce_max(%x: tensor<3x4xi8>) -> tensor<3x1xi8> {
  %y = tosa.reduce_max %x {axis = 1 : i32} : (tensor<3x4xi8>) -> tensor<3x1xi8>
  return %y : tensor<3x1xi8>
}

// CHECK-LABEL: @reduce_min(
// CHECK-NEXT:    ethosu.reduce min %arg0 {{.*}} -> tensor<3x1xi16>
func.func @reduce_min(%x: tensor<3x4xi16>) -> tensor<3x1xi16> {
  %y = tosa.reduce_min %x {axis = 1 : i32} : (tensor<3x4xi16>) -> tensor<3x1xi16>
  return %y : tensor<3x1xi16>
}

// CHECK-LABEL: @reduce_all_is_a_minimum(
// CHECK:         ethosu.reduce min {{.*}} -> tensor<1x4xi8>
func.func @reduce_all_is_a_minimum(%x: tensor<3x4xi1>) -> tensor<1x4xi1> {
  %y = tosa.reduce_all %x {axis = 0 : i32} : (tensor<3x4xi1>) -> tensor<1x4xi1>
  return %y : tensor<1x4xi1>
}

// CHECK-LABEL: @reduce_any_is_a_maximum(
// CHECK:         ethosu.reduce max {{.*}} -> tensor<1x4xi8>
func.func @reduce_any_is_a_maximum(%x: tensor<3x4xi1>) -> tensor<1x4xi1> {
  %y = tosa.reduce_any %x {axis = 0 : i32} : (tensor<3x4xi1>) -> tensor<1x4xi1>
  return %y : tensor<1x4xi1>
}

// CHECK-LABEL: @argmax(
// CHECK-NEXT:    ethosu.argmax %arg0 axis 1 :
func.func @argmax(%x: tensor<3x4xi8>) -> tensor<3xi32> {
  %y = tosa.argmax %x {axis = 1 : i32} : (tensor<3x4xi8>) -> tensor<3xi32>
  return %y : tensor<3xi32>
}
