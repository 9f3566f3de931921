// RUN: ethosu-opt %s --split-input-file --ethosu-attach-system --ethosu-outline \
// RUN:   --ethosu-restructure -o %t
// RUN: FileCheck %s < %t

// A second run adds nothing.
// RUN: ethosu-opt %t --split-input-file --ethosu-restructure | FileCheck %s

// CHECK-LABEL: func.func private @row_npu0(
// CHECK-SAME:      ethosu.lean_form = @row_npu0_lean
// CHECK-NEXT:    ethosu.pooling max %arg0 kernel [1, 3] : (tensor<1x1x256x16xi8>)
// CHECK-LABEL: func.func private @row_npu0_lean(
// CHECK:         ethosu.pooling max {{.*}} kernel [3, 1] : (tensor<1x256x1x16xi8>)
// CHECK-NOT:   _lean
func.func @row(%x: tensor<1x1x256x16xi8>) -> tensor<1x1x254x16xi8> {
  %0 = ethosu.pooling max %x kernel [1, 3] : (tensor<1x1x256x16xi8>) -> tensor<1x1x254x16xi8>
  return %0 : tensor<1x1x254x16xi8>
}

// -----

// CHECK-LABEL: func.func private @global_sum_npu0(
// CHECK-NEXT:    ethosu.pooling sum
// CHECK-LABEL: func.func private @global_sum_npu0_lean(
// CHECK-COUNT-4: ethosu.depthwise_conv2d {{.*}} : (tensor<1x1x16x16xi8>, {{.*}} -> tensor<1x1x1x16xi32>
// CHECK:         ethosu.binary_elementwise mul {{.*}} scale <1, 8>
func.func @global_sum(%x: tensor<1x4x16x16xi8>) -> tensor<1x1x1x16xi8> {
  %0 = ethosu.pooling sum %x kernel [4, 16] scale <3, 8>
      : (tensor<1x4x16x16xi8>) -> tensor<1x1x1x16xi8>
  return %0 : tensor<1x1x1x16xi8>
}

// -----

// CHECK-LABEL: func.func @image(
// CHECK-NOT:   lean
func.func @image(%x: tensor<1x16x16x16xi8>) -> tensor<1x14x14x16xi8> {
  %0 = ethosu.pooling max %x kernel [3, 3] : (tensor<1x16x16x16xi8>) -> tensor<1x14x14x16xi8>
  return %0 : tensor<1x14x14x16xi8>
}
