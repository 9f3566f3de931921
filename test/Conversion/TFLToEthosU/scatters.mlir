// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s

// The two updates are rows 0 and 1 of what is gathered, and zeros follow them.
// CHECK-LABEL: @scatter_nd_gathers_updates_and_zeros(
// CHECK:         %[[INDICES:.+]] = ethosu.constant dense<{{\[\[}}2, 1, 4, 0]]>
// CHECK:         ethosu.gather %{{.+}} at %[[INDICES]] : (tensor<1x6x3xi8>,
func.func @scatter_nd_gathers_updates_and_zeros(%updates: tensor<2x3xi8>) -> tensor<4x3xi8> {
  %indices = tfl.pseudo_const dense<[[3], [1]]> : tensor<2x1xi32>
  %shape = tfl.pseudo_const dense<[4, 3]> : tensor<2xi32>
  %y = tfl.scatter_nd %indices, %updates, %shape
      : (tensor<2x1xi32>, tensor<2x3xi8>, tensor<2xi32>) -> tensor<4x3xi8>
  return %y : tensor<4x3xi8>
}

// CHECK-LABEL: @equal_indices_are_refused(
// CHECK:         tfl.scatter_nd {{.*}}ethosu.cpu_reason = "it adds several updates to one place
func.func @equal_indices_are_refused(%updates: tensor<2x3xi8>) -> tensor<4x3xi8> {
  %indices = tfl.pseudo_const dense<1> : tensor<2x1xi32>
  %shape = tfl.pseudo_const dense<[4, 3]> : tensor<2xi32>
  %y = tfl.scatter_nd %indices, %updates, %shape
      : (tensor<2x1xi32>, tensor<2x3xi8>, tensor<2xi32>) -> tensor<4x3xi8>
  return %y : tensor<4x3xi8>
}
