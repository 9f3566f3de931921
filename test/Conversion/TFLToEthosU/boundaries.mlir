// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s

!q = !quant.uniform<i8:f32, 0.5:-3>

// CHECK-LABEL: @casts_stand_only_at_the_edges(
// CHECK-NEXT:    %[[X:.+]] = quant.scast %arg0
// CHECK-NEXT:    %[[A:.+]] = ethosu.identity %[[X]]
// CHECK-NOT:     tfl.tensor
// CHECK-NEXT:    %[[B:.+]] = ethosu.binary_elementwise max %[[A]], %[[X]]
// CHECK-NEXT:    %[[Y:.+]] = quant.scast %[[B]] {tfl.tensor = #tfl.tensor<name = "y">}
// CHECK-NEXT:    return %[[Y]]
func.func @casts_stand_only_at_the_edges(%x: tensor<4x!q>) -> tensor<4x!q> {
  %a = tfl.relu %x {tfl.tensor = #tfl.tensor<name = "a">} : (tensor<4x!q>) -> tensor<4x!q>
  %y = tfl.maximum %a, %x {tfl.tensor = #tfl.tensor<name = "y">}
      : (tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q>
  return %y : tensor<4x!q>
}

// CHECK-LABEL: @plain_integers_need_no_cast(
// CHECK-NEXT:    %[[Y:.+]] = ethosu.binary_elementwise add %arg0, %arg0 {tfl.tensor = #tfl.tensor<name = "y">}
// CHECK-NEXT:    return %[[Y]]
func.func @plain_integers_need_no_cast(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = tfl.add %x, %x {tfl.tensor = #tfl.tensor<name = "y">}
      : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @booleans_become_bytes(
// CHECK-NEXT:    builtin.unrealized_conversion_cast %arg0 : tensor<4xi1> to tensor<4xi8>
// CHECK-NEXT:    ethosu.view
// CHECK-NEXT:    builtin.unrealized_conversion_cast {{.+}} to tensor<2x2xi1>
func.func @booleans_become_bytes(%x: tensor<4xi1>) -> tensor<2x2xi1> {
  %none = tfl.no_value
  %y = tfl.reshape %x, %none : (tensor<4xi1>, none) -> tensor<2x2xi1>
  return %y : tensor<2x2xi1>
}

// CHECK-LABEL: @operator_that_changes_nothing_keeps_its_tensor(
// CHECK-NEXT:    %[[X:.+]] = quant.scast %arg0
// CHECK-NEXT:    %[[COPY:.+]] = ethosu.identity %[[X]] :
// CHECK-NEXT:    quant.scast %[[COPY]] {tfl.tensor = #tfl.tensor<name = "y">}
func.func @operator_that_changes_nothing_keeps_its_tensor(%x: tensor<4x!q>) -> tensor<4x!q> {
  %y = tfl.squeeze %x {tfl.tensor = #tfl.tensor<name = "y">} : (tensor<4x!q>) -> tensor<4x!q>
  return %y : tensor<4x!q>
}

// CHECK-LABEL: @constant_keeps_its_blob(
// CHECK-NEXT:    tfl.pseudo_const dense_resource<blob> : tensor<4xui8>
// CHECK-NEXT:    ethosu.constant dense_resource<blob> : tensor<4xi8>
// CHECK-NEXT:    ethosu.view
func.func @constant_keeps_its_blob() -> (tensor<4xui8>, tensor<4xui8>) {
  %c = tfl.pseudo_const dense_resource<blob> : tensor<4xui8>
  %axis = tfl.pseudo_const dense<0> : tensor<1xi32>
  %y = tfl.reverse_v2 %c, %axis : (tensor<4xui8>, tensor<1xi32>) -> tensor<4xui8>
  return %c, %y : tensor<4xui8>, tensor<4xui8>
}

{-# dialect_resources: {builtin: {blob: "0x01000000010203FF"}} #-}
