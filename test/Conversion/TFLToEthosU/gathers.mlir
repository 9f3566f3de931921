// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s --implicit-check-not=ethosu.

// Every ethosu op has a check, so each operator is one gather between reshapes.

// CHECK-LABEL: @gather_at_run_time(
// CHECK:         %[[INDICES:.+]] = ethosu.view %arg1 : tensor<3xi32> -> tensor<1x3xi32>
// CHECK:         %[[Y:.+]] = ethosu.gather %arg0 at %[[INDICES]] :
// CHECK-NEXT:    return %[[Y]]
func.func @gather_at_run_time(%x: tensor<5x6x2xi8>, %indices: tensor<3xi32>) -> tensor<5x3x2xi8> {
  %y = tfl.gather %x, %indices {axis = 1} : (tensor<5x6x2xi8>, tensor<3xi32>) -> tensor<5x3x2xi8>
  return %y : tensor<5x3x2xi8>
}

// CHECK-LABEL: @gather_in_batches(
// CHECK:         %[[Y:.+]] = ethosu.gather %arg0 at %arg1 :
// CHECK-NEXT:    return %[[Y]]
func.func @gather_in_batches(%x: tensor<5x6x2xi8>, %indices: tensor<5x3xi32>) -> tensor<5x3x2xi8> {
  %y = tfl.gather %x, %indices {axis = 1, batch_dims = 1}
      : (tensor<5x6x2xi8>, tensor<5x3xi32>) -> tensor<5x3x2xi8>
  return %y : tensor<5x3x2xi8>
}

// CHECK-LABEL: @gather_nd_flattens_its_indices(
// CHECK:         %[[ROWS:.+]] = ethosu.view %arg0 : tensor<3x4x2xi8> -> tensor<1x12x2xi8>
// CHECK:         %[[INDICES:.+]] = ethosu.constant dense<{{\[\[}}9, 3]]>
// CHECK:         %[[Y:.+]] = ethosu.gather %[[ROWS]] at %[[INDICES]] :
// CHECK:         ethosu.view %[[Y]] : tensor<1x2x2xi8> -> tensor<2x2xi8>
func.func @gather_nd_flattens_its_indices(%x: tensor<3x4x2xi8>) -> tensor<2x2xi8> {
  %indices = tfl.pseudo_const dense<[[2, 1], [0, 3]]> : tensor<2x2xi32>
  %y = tfl.gather_nd %x, %indices : (tensor<3x4x2xi8>, tensor<2x2xi32>) -> tensor<2x2xi8>
  return %y : tensor<2x2xi8>
}
