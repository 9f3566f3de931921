// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-cascade=optimise=Smallest | FileCheck %s

// Weights that two cascades use stay outside both, and so stay constants.

// CHECK:      %[[W:.+]] = ethosu.constant dense<2>
// CHECK-NEXT: ethosu.cascade
// CHECK:        ethosu.conv2d %{{.+}}, %[[W]]
// CHECK:      ethosu.cascade
// CHECK:        ethosu.conv2d %{{.+}}, %[[W]]

!thin = tensor<1x32x32x1xi8>
!wide = tensor<1x32x32x64xi8>
!row = tensor<1x1x32x1xi8>
func.func @npu(%x: !thin) -> !row attributes {ethosu.npu} {
  %up = ethosu.constant dense<1> : tensor<64x1x1x1xi8>
  %0 = ethosu.conv2d %x, %up : (!thin, tensor<64x1x1x1xi8>) -> !wide
  %down = ethosu.constant dense<2> : tensor<1x1x1x64xi8>
  %1 = ethosu.conv2d %0, %down : (!wide, tensor<1x1x1x64xi8>) -> !thin
  %2 = ethosu.pooling max %1 kernel [32, 1] : (!thin) -> !row
  %3 = ethosu.conv2d %2, %up : (!row, tensor<64x1x1x1xi8>) -> tensor<1x1x32x64xi8>
  %4 = ethosu.conv2d %3, %down : (tensor<1x1x32x64xi8>, tensor<1x1x1x64xi8>) -> !row
  return %4 : !row
}
func.func @main(%x: !thin) -> !row {
  %0 = call @npu(%x) : (!thin) -> !row
  return %0 : !row
}
