// RUN: ethosu-opt %s --split-input-file --verify-diagnostics | ethosu-opt | FileCheck %s

!image = tensor<1x2x3x4xi8>
!indices = tensor<1x2x1x2xi32>

// CHECK-LABEL: @syntax(
// CHECK-NEXT: ethosu.row_product %arg0 as <zero_point = 3>, %arg1 as <zero_point = -2> scale <5, 9> output <zero_point = 1> :
// CHECK-NEXT: ethosu.row_extreme min %arg0 :
// CHECK-NEXT: ethosu.row_extreme argmax unsigned %arg0 :
// CHECK-NEXT: ethosu.sample %arg0 units [2, 4] steps [1, 3] offsets [-2, 2] shift 3 ties_away :
// CHECK-NEXT: ethosu.sample nearest unsigned %arg0 steps [1, 2] offsets [0, 0]
// CHECK-NEXT: %[[PICKED:.+]] = ethosu.row_gather %arg0 at %arg2 :
// CHECK-NEXT: ethosu.row_scatter %[[PICKED]] into %arg0 at %arg2 :
func.func @syntax(%x: !image, %row: tensor<1x1x5x4xi8>, %i: !indices) {
  %0 = ethosu.row_product %x as <zero_point = 3>, %row as <zero_point = -2> scale <5, 9> output <zero_point = 1>
      : (!image, tensor<1x1x5x4xi8>) -> tensor<1x2x3x5xi8>
  %1 = ethosu.row_extreme min %x : (!image) -> tensor<1x2x1x4xi8>
  %2 = ethosu.row_extreme argmax unsigned %x : (!image) -> tensor<1x2x1x4xi32>
  %3 = ethosu.sample %x units [2, 4] steps [1, 3] offsets [-2, 2] shift 3 ties_away
      : (!image) -> tensor<1x6x4x4xi8>
  %4 = ethosu.sample nearest unsigned %x steps [1, 2] offsets [0, 0] : (!image) -> tensor<1x2x2x4xi8>
  %5 = ethosu.row_gather %x at %i : (!image, !indices) -> tensor<1x2x2x4xi8>
  %6 = ethosu.row_scatter %5 into %x at %i : (!image, !indices, tensor<1x2x2x4xi8>) -> !image
  return
}

// -----

func.func @batch(%x: tensor<2x2x3x4xi8>) {
  // expected-error @below {{needs rank 4 and a batch of 1, unlike 'tensor<2x2x3x4xi8>'}}
  %0 = ethosu.row_extreme max %x : (tensor<2x2x3x4xi8>) -> tensor<2x2x1x4xi8>
  return
}

// -----

func.func @product_of_unequal_depths(%x: tensor<1x2x3x4xi8>, %y: tensor<1x2x5x3xi8>) {
  // expected-error @below {{needs 'tensor<1x2x5x4xi8>' in place of 'tensor<1x2x5x3xi8>'}}
  %0 = ethosu.row_product %x, %y : (tensor<1x2x3x4xi8>, tensor<1x2x5x3xi8>) -> tensor<1x2x3x5xi8>
  return
}

// -----

func.func @product_that_is_transposed(%x: tensor<1x2x3x4xi8>, %y: tensor<1x2x5x4xi8>) {
  // expected-error @below {{needs 'tensor<1x2x3x5xi8>' in place of 'tensor<1x2x5x3xi8>'}}
  %0 = ethosu.row_product %x, %y : (tensor<1x2x3x4xi8>, tensor<1x2x5x4xi8>) -> tensor<1x2x5x3xi8>
  return
}

// -----

func.func @streams_of_another_length(%x: tensor<1x2x3x4xi8>, %s: tensor<1x1x4x16xi8>) {
  // expected-error @below {{needs 'tensor<1x1x3x16xi8>' in place of 'tensor<1x1x4x16xi8>'}}
  %0 = ethosu.encoded_conv2d %x, %s lengths [16, 32] block_depth 32
      : (tensor<1x2x3x4xi8>, tensor<1x1x4x16xi8>) -> tensor<1x2x3x1xi8>
  return
}

// -----

func.func @scales_without_weights(%x: tensor<1x2x3x4xi8>, %s: tensor<1x1x4x16xi8>) {
  // expected-error @below {{needs pairs of lengths}}
  %0 = ethosu.encoded_conv2d %x, %s lengths [64] block_depth 32
      : (tensor<1x2x3x4xi8>, tensor<1x1x4x16xi8>) -> tensor<1x2x3x1xi8>
  return
}

// -----

func.func @narrow_index(%x: tensor<1x2x3x4xi8>) {
  // expected-error @below {{needs a result of 32 bits}}
  %0 = ethosu.row_extreme argmax %x : (tensor<1x2x3x4xi8>) -> tensor<1x2x1x4xi8>
  return
}

// -----

func.func @extreme_of_another_axis(%x: tensor<1x2x3x4xi8>) {
  // expected-error @below {{needs 'tensor<1x2x1x4xi8>' in place of 'tensor<1x2x3x1xi8>'}}
  %0 = ethosu.row_extreme max %x : (tensor<1x2x3x4xi8>) -> tensor<1x2x3x1xi8>
  return
}

// -----

func.func @sample_before_the_input(%x: tensor<1x2x3x4xi8>) {
  // expected-error @below {{samples a whole pixel outside its input}}
  %0 = ethosu.sample %x units [2, 2] steps [1, 1] offsets [-3, 0] : (tensor<1x2x3x4xi8>) -> tensor<1x2x3x4xi8>
  return
}

// -----

func.func @sample_after_the_input(%x: tensor<1x2x3x4xi8>) {
  // expected-error @below {{samples a whole pixel outside its input}}
  %0 = ethosu.sample %x units [2, 2] steps [1, 3] offsets [0, 0] : (tensor<1x2x3x4xi8>) -> tensor<1x2x3x4xi8>
  return
}

// -----

func.func @sample_of_another_depth(%x: tensor<1x2x3x4xi8>) {
  // expected-error @below {{needs 'tensor<1x2x3x4xi8>' in place of 'tensor<1x2x3x5xi8>'}}
  %0 = ethosu.sample %x steps [1, 1] offsets [0, 0] : (tensor<1x2x3x4xi8>) -> tensor<1x2x3x5xi8>
  return
}

// -----

func.func @indices_for_one_row(%x: tensor<1x2x3x4xi8>, %i: tensor<1x1x1x5xi32>) {
  // expected-error @below {{needs 'tensor<1x2x1x5xi32>' in place of 'tensor<1x1x1x5xi32>'}}
  %0 = ethosu.row_gather %x at %i : (tensor<1x2x3x4xi8>, tensor<1x1x1x5xi32>) -> tensor<1x2x5x4xi8>
  return
}

// -----

func.func @more_updates_than_indices(%x: tensor<1x2x3x4xi8>, %i: tensor<1x2x1x2xi32>, %y: tensor<1x2x3x4xi8>) {
  // expected-error @below {{needs 'tensor<1x2x2x4xi8>' in place of 'tensor<1x2x3x4xi8>'}}
  %0 = ethosu.row_scatter %y into %x at %i : (tensor<1x2x3x4xi8>, tensor<1x2x1x2xi32>, tensor<1x2x3x4xi8>) -> tensor<1x2x3x4xi8>
  return
}
