// RUN: ethosu-opt %s --ethosu-attach-system --tosa-to-ethosu=remarks=false | FileCheck %s

// CHECK-LABEL: @casts_stand_only_at_the_edges(
// CHECK-NEXT: %[[C:.+]] = builtin.unrealized_conversion_cast %arg1 : tensor<4xi1> to tensor<4xi8>
// CHECK-NEXT: ethosu.constant dense<3>
// CHECK-NEXT: %[[ABOVE:.+]] = ethosu.compare gt %arg0, %{{.+}} :
// CHECK-NEXT: %[[BOTH:.+]] = ethosu.logic and boolean %[[ABOVE]], %[[C]]
// CHECK-NEXT: builtin.unrealized_conversion_cast %[[BOTH]] : tensor<4xi8> to tensor<4xi1>
// CHECK-NEXT: return
func.func @casts_stand_only_at_the_edges(%x: tensor<4xi32>, %c: tensor<4xi1>) -> tensor<4xi1> {
  %three = "tosa.const"() <{values = dense<3> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.greater %x, %three : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi1>
  %1 = tosa.logical_and %0, %c : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %1 : tensor<4xi1>
}

// CHECK-LABEL: @constant_keeps_its_resource(
// CHECK-NEXT: ethosu.constant dense_resource<blob>
// CHECK-NEXT: ethosu.assemble
func.func @constant_keeps_its_resource(%x: tensor<4xi8>) -> tensor<8xi8> {
  %data = "tosa.const"() <{values = dense_resource<blob> : tensor<4xi8>}> : () -> tensor<4xi8>
  %0 = tosa.concat %x, %data {axis = 0 : i32} : (tensor<4xi8>, tensor<4xi8>) -> tensor<8xi8>
  return %0 : tensor<8xi8>
}

// CHECK-LABEL: @host_gets_a_folded_constant(
// CHECK-NEXT: %[[C:.+]] = "tosa.const"() <{values = dense<[2, 1]> : tensor<2xi32>}>
// CHECK-NEXT: tosa.intdiv %arg0, %[[C]]
func.func @host_gets_a_folded_constant(%x: tensor<2xi32>) -> tensor<2xi32> {
  %data = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = tosa.reverse %data {axis = 0 : i32} : (tensor<2xi32>) -> tensor<2xi32>
  %1 = tosa.intdiv %x, %0 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %1 : tensor<2xi32>
}

// CHECK-LABEL: @loop_is_lowered_inside(
// CHECK-NEXT: tosa.while_loop
// CHECK: ethosu.compare gt %arg1,
// CHECK: } do {
// CHECK: %[[ONE:.+]] = ethosu.constant dense<1>
// CHECK-NEXT: %[[NEXT:.+]] = ethosu.binary_elementwise add %{{.+}}, %[[ONE]]
// CHECK-NEXT: tosa.yield %[[NEXT]]
func.func @loop_is_lowered_inside(%start: tensor<i32>, %end: tensor<i32>) -> tensor<i32> {
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = tosa.while_loop (%i = %start) : (tensor<i32>) -> tensor<i32> {
    %1 = tosa.greater %end, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %1 : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>):
    %1 = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %1 : tensor<i32>
  }
  return %0 : tensor<i32>
}

// CHECK-LABEL: module @from_tensorflow
module @from_tensorflow attributes {tfl.description = "", tfl.metadata = {}, tfl.schema_version = 3 : i32} {}

{-# dialect_resources: {builtin: {blob: "0x0100000001020304"}} #-}
