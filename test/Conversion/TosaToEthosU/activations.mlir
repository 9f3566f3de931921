// RUN: ethosu-opt %s --tosa-to-ethosu | FileCheck %s

// CHECK-LABEL: @clamp(
// CHECK-NEXT:    ethosu.identity %arg0 output <{{.*}}min = -5, max = 99> :
func.func @clamp(%x: tensor<4xi8>) -> tensor<4xi8> {
  %y = tosa.clamp %x {min_val = -5 : i8, max_val = 99 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @clamp_of_32_bits(
// CHECK:         %[[LOW:.+]] = ethosu.constant dense<-5>
// CHECK:         %[[ABOVE:.+]] = ethosu.binary_elementwise max %arg0, %[[LOW]]
// CHECK:         %[[HIGH:.+]] = ethosu.constant dense<99>
// CHECK:         ethosu.binary_elementwise min %[[ABOVE]], %[[HIGH]]
func.func @clamp_of_32_bits(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.clamp %x {min_val = -5 : i32, max_val = 99 : i32} : (tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @table_of_bytes(
// CHECK-NEXT:    ethosu.identity %arg0 output <{{.*}}activation = table, table = dense<7> : tensor<256xi8>>
func.func @table_of_bytes(%x: tensor<4xi8>) -> tensor<4xi8> {
  %table = "tosa.const"() <{values = dense<7> : tensor<256xi8>}> : () -> tensor<256xi8>
  %y = tosa.table %x, %table : (tensor<4xi8>, tensor<256xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @table_that_interpolates(
// CHECK-NEXT:    ethosu.lookup %arg0 {table = dense<7> : tensor<513xi16>}
// CHECK-SAME:      : (tensor<4xi16>) -> tensor<4xi32>
func.func @table_that_interpolates(%x: tensor<4xi16>) -> tensor<4xi32> {
  %table = "tosa.const"() <{values = dense<7> : tensor<513xi16>}> : () -> tensor<513xi16>
  %y = tosa.table %x, %table : (tensor<4xi16>, tensor<513xi16>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}
