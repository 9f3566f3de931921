// RUN: ethosu-opt %s --tosa-to-ethosu | FileCheck %s

// CHECK-LABEL: @each_batch_is_a_row(
// CHECK-DAG:     %[[SOURCE:.+]] = ethosu.view %arg0 : {{.*}} -> tensor<1x2x8x5xi8>
// CHECK-DAG:     %[[INDICES:.+]] = ethosu.view %arg1 : {{.*}} -> tensor<1x2x1x3xi32>
// CHECK-DAG:     %[[UPDATES:.+]] = ethosu.view %arg2 : {{.*}} -> tensor<1x2x3x5xi8>
// CHECK:         %[[Y:.+]] = ethosu.row_scatter %[[UPDATES]] into %[[SOURCE]] at %[[INDICES]] :
// CHECK-NEXT:    ethosu.view %[[Y]] : {{.*}} -> tensor<2x8x5xi8>
func.func @each_batch_is_a_row(%x: tensor<2x8x5xi8>, %indices: tensor<2x3xi32>, %updates: tensor<2x3x5xi8>)
    -> tensor<2x8x5xi8> {
  %y = tosa.scatter %x, %indices, %updates
      : (tensor<2x8x5xi8>, tensor<2x3xi32>, tensor<2x3x5xi8>) -> tensor<2x8x5xi8>
  return %y : tensor<2x8x5xi8>
}
