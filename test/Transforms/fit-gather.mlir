// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-fit=disable-patterns=fill-micro-blocks \
// RUN:   | FileCheck %s

// CHECK-LABEL: @channel_shuffle_is_one_view(
// CHECK-NEXT:    ethosu.view %arg0 at <0 + [5 by 6, 3 by 1, 2 by 3]>
// CHECK-NEXT:    return
func.func @channel_shuffle_is_one_view(%x: tensor<5x6x1xi8>) -> tensor<5x6x1xi8> {
  %indices = ethosu.constant dense<[[0, 3, 1, 4, 2, 5]]> : tensor<1x6xi32>
  %y = ethosu.gather %x at %indices : (tensor<5x6x1xi8>, tensor<1x6xi32>) -> tensor<5x6x1xi8>
  return %y : tensor<5x6x1xi8>
}

// CHECK-LABEL: @gather_takes_a_view_for_each_progression(
// CHECK-NEXT:    ethosu.view %arg0 at <0 + [3 by 2]>
// CHECK-NEXT:    ethosu.view %arg0 at <5 + [3 by -1]>
// CHECK-NEXT:    ethosu.assemble
func.func @gather_takes_a_view_for_each_progression(%x: tensor<1x6x1xi8>) -> tensor<1x6x1xi8> {
  %indices = ethosu.constant dense<[[0, 2, 4, 5, 4, 3]]> : tensor<1x6xi32>
  %y = ethosu.gather %x at %indices : (tensor<1x6x1xi8>, tensor<1x6xi32>) -> tensor<1x6x1xi8>
  return %y : tensor<1x6x1xi8>
}

// CHECK-LABEL: @each_batch_has_its_indices(
// CHECK:         %[[A:.+]] = ethosu.view %arg0 at <32 + [16 by 1]>
// CHECK:         %[[B:.+]] = ethosu.view %arg0 at <64 + [16 by 1]>
// CHECK:         ethosu.assemble %[[A]] at <0 + [16 by 1]>, %[[B]] at <16 + [16 by 1]>
func.func @each_batch_has_its_indices(%x: tensor<2x3x16xi8>) -> tensor<2x1x16xi8> {
  %indices = ethosu.constant dense<[[2], [1]]> : tensor<2x1xi32>
  %y = ethosu.gather %x at %indices : (tensor<2x3x16xi8>, tensor<2x1xi32>) -> tensor<2x1x16xi8>
  return %y : tensor<2x1x16xi8>
}
