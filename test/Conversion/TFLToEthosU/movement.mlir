// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s

// CHECK-LABEL: @channel_shuffle_is_one_view(
// CHECK-NEXT:    ethosu.view %arg0 at <0 + [5 by 6, 3 by 1, 2 by 3]>
// CHECK-NEXT:    return
func.func @channel_shuffle_is_one_view(%x: tensor<5x6xi8>) -> tensor<5x6xi8> {
  %indices = tfl.pseudo_const dense<[0, 3, 1, 4, 2, 5]> : tensor<6xi32>
  %y = tfl.gather %x, %indices {axis = 1} : (tensor<5x6xi8>, tensor<6xi32>) -> tensor<5x6xi8>
  return %y : tensor<5x6xi8>
}

// CHECK-LABEL: @gather_takes_a_view_for_each_progression(
// CHECK-NEXT:    ethosu.view %arg0 at <0 + [3 by 2]>
// CHECK-NEXT:    ethosu.view %arg0 at <5 + [3 by -1]>
// CHECK-NEXT:    ethosu.assemble
func.func @gather_takes_a_view_for_each_progression(%x: tensor<6xi8>) -> tensor<6xi8> {
  %indices = tfl.pseudo_const dense<[0, 2, 4, 5, 4, 3]> : tensor<6xi32>
  %y = tfl.gather %x, %indices : (tensor<6xi8>, tensor<6xi32>) -> tensor<6xi8>
  return %y : tensor<6xi8>
}

// CHECK-LABEL: @tile_repeats_with_stride_0(
// CHECK-NEXT:    ethosu.view %arg0 at <0 + [2 by 3, 4 by 0, 3 by 1]>
func.func @tile_repeats_with_stride_0(%x: tensor<2x3xi8>) -> tensor<2x12xi8> {
  %multiples = tfl.pseudo_const dense<[1, 4]> : tensor<2xi32>
  %y = tfl.tile %x, %multiples : (tensor<2x3xi8>, tensor<2xi32>) -> tensor<2x12xi8>
  return %y : tensor<2x12xi8>
}

// CHECK-LABEL: @pad_fills_with_the_zero_point(
// CHECK:         ethosu.pad {{.+}} before [1] value 200
!q = !quant.uniform<u8:f32, 0.5:200>
func.func @pad_fills_with_the_zero_point(%x: tensor<2x!q>) -> tensor<6x!q> {
  %padding = tfl.pseudo_const dense<[[1, 3]]> : tensor<1x2xi64>
  %y = tfl.pad %x, %padding : (tensor<2x!q>, tensor<1x2xi64>) -> tensor<6x!q>
  return %y : tensor<6x!q>
}

// CHECK-LABEL: @concatenation_skips_an_empty_input(
// CHECK-NEXT:    ethosu.assemble %arg0 at <0 + [2 by 1]>, %arg0 at <2 + [2 by 1]>
func.func @concatenation_skips_an_empty_input(%x: tensor<2xi8>, %e: tensor<0xi8>) -> tensor<4xi8> {
  %y = tfl.concatenation %x, %e, %x : (tensor<2xi8>, tensor<0xi8>, tensor<2xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}
