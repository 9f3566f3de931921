// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s --check-prefix=COMPOSITE
// RUN: ethosu-opt %s --tfl-to-ethosu --ethosu-attach-system=accelerator-config=ethos-u55-128 \
// RUN:   --ethosu-fit | grep -vE 'ethosu\.(view|constant)' | FileCheck %s

!x = !quant.uniform<i8:f32, 0.125>
!y = !quant.uniform<i8:f32, 0.00390625:-128>

// COMPOSITE-LABEL: @ten_classes(
// COMPOSITE:         ethosu.softmax {{.+}} : tensor<256xi32>} : (tensor<1x10xi8>) -> tensor<1x10xi8>
// CHECK-LABEL:     @ten_classes(
// CHECK-COUNT-26:    = ethosu.
// CHECK-NEXT:        quant.scast
func.func @ten_classes(%x: tensor<1x10x!x>) -> tensor<1x10x!y> {
  %y = tfl.softmax %x {beta = 1.0} : (tensor<1x10x!x>) -> tensor<1x10x!y>
  return %y : tensor<1x10x!y>
}

// CHECK-LABEL: @two_classes_that_saturate(
// CHECK-NEXT:    quant.scast
// CHECK-NEXT:    ethosu.conv2d {{.+}}activation = table
// CHECK-NEXT:    quant.scast
func.func @two_classes_that_saturate(%x: tensor<1x2x!x>) -> tensor<1x2x!y> {
  %y = tfl.softmax %x {beta = 1.0} : (tensor<1x2x!x>) -> tensor<1x2x!y>
  return %y : tensor<1x2x!y>
}

// CHECK-LABEL:   @two_classes_that_do_not(
// CHECK-COUNT-2:   ethosu.conv2d {{.+}}activation = table
// CHECK-NEXT:      ethosu.binary_elementwise add
// CHECK-NEXT:      quant.scast
func.func @two_classes_that_do_not(%x: tensor<1x2x!x>) -> tensor<1x2x!y> {
  %y = tfl.softmax %x {beta = 0.125} : (tensor<1x2x!x>) -> tensor<1x2x!y>
  return %y : tensor<1x2x!y>
}
