// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s --implicit-check-not=cpu_reason

// CHECK-LABEL: @reshape(
// CHECK-NEXT:    ethosu.view %arg0 : tensor<2x3xi8> -> tensor<3x2xi8>
func.func @reshape(%x: tensor<2x3xi8>) -> tensor<3x2xi8> {
  %shape = tfl.pseudo_const dense<[3, -1]> : tensor<2xi32>
  %y = tfl.reshape %x, %shape : (tensor<2x3xi8>, tensor<2xi32>) -> tensor<3x2xi8>
  return %y : tensor<3x2xi8>
}

// CHECK-LABEL: @squeeze(
// CHECK-NEXT:    ethosu.view %arg0 : tensor<2x1x3xi8> -> tensor<2x3xi8>
func.func @squeeze(%x: tensor<2x1x3xi8>) -> tensor<2x3xi8> {
  %y = tfl.squeeze %x : (tensor<2x1x3xi8>) -> tensor<2x3xi8>
  return %y : tensor<2x3xi8>
}

// CHECK-LABEL: @expand_dims(
// CHECK-NEXT:    ethosu.view %arg0 : tensor<2x3xi8> -> tensor<2x1x3xi8>
func.func @expand_dims(%x: tensor<2x3xi8>) -> tensor<2x1x3xi8> {
  %axis = tfl.pseudo_const dense<1> : tensor<i32>
  %y = tfl.expand_dims %x, %axis : (tensor<2x3xi8>, tensor<i32>) -> tensor<2x1x3xi8>
  return %y : tensor<2x1x3xi8>
}

// CHECK-LABEL: @transpose(
// CHECK-NEXT:    ethosu.view %arg0 at <0 + [3 by 4, 2 by 12, 4 by 1]>
func.func @transpose(%x: tensor<2x3x4xi8>) -> tensor<3x2x4xi8> {
  %order = tfl.pseudo_const dense<[1, 0, 2]> : tensor<3xi32>
  %y = tfl.transpose %x, %order : (tensor<2x3x4xi8>, tensor<3xi32>) -> tensor<3x2x4xi8>
  return %y : tensor<3x2x4xi8>
}

// CHECK-LABEL: @reverse(
// CHECK-NEXT:    ethosu.view %arg0 at <2 + [2 by 3, 3 by -1]>
func.func @reverse(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %axis = tfl.pseudo_const dense<1> : tensor<1xi32>
  %y = tfl.reverse_v2 %x, %axis : (tensor<2x3xi8>, tensor<1xi32>) -> tensor<2x3xi8>
  return %y : tensor<2x3xi8>
}

// CHECK-LABEL: @tile_repeats_with_stride_0(
// CHECK-NEXT:    ethosu.view %arg0 at <0 + [2 by 3, 4 by 0, 3 by 1]>
func.func @tile_repeats_with_stride_0(%x: tensor<2x3xi8>) -> tensor<2x12xi8> {
  %multiples = tfl.pseudo_const dense<[1, 4]> : tensor<2xi32>
  %y = tfl.tile %x, %multiples : (tensor<2x3xi8>, tensor<2xi32>) -> tensor<2x12xi8>
  return %y : tensor<2x12xi8>
}

// CHECK-LABEL: @broadcast_to(
// CHECK-NEXT:    ethosu.view %arg0 at <0 + [2 by 0, 3 by 1, 4 by 0]>
func.func @broadcast_to(%x: tensor<3x1xi8>) -> tensor<2x3x4xi8> {
  %shape = tfl.pseudo_const dense<[2, 3, 4]> : tensor<3xi32>
  %y = tfl.broadcast_to %x, %shape : (tensor<3x1xi8>, tensor<3xi32>) -> tensor<2x3x4xi8>
  return %y : tensor<2x3x4xi8>
}

// CHECK-LABEL: @depth_to_space(
// CHECK-NEXT:    ethosu.view %arg0 at <0 + [2 by 2, 3 by 4, 2 by 1]>
func.func @depth_to_space(%x: tensor<1x1x3x4xi8>) -> tensor<1x2x6x1xi8> {
  %y = tfl.depth_to_space %x {block_size = 2} : (tensor<1x1x3x4xi8>) -> tensor<1x2x6x1xi8>
  return %y : tensor<1x2x6x1xi8>
}

// CHECK-LABEL: @space_to_depth(
// CHECK-NEXT:    ethosu.view %arg0 at <0 + [3 by 2, 2 by 6, 2 by 1]>
func.func @space_to_depth(%x: tensor<1x2x6x1xi8>) -> tensor<1x1x3x4xi8> {
  %y = tfl.space_to_depth %x {block_size = 2} : (tensor<1x2x6x1xi8>) -> tensor<1x1x3x4xi8>
  return %y : tensor<1x1x3x4xi8>
}

// CHECK-LABEL: @space_to_batch_pads_first(
// CHECK:         %[[PADDED:.+]] = ethosu.pad {{.*}} before [0, 1, 0{{(, 0)?}}] value 0
// CHECK:         ethosu.view %[[PADDED]] at <0 + [2 by 1, 3 by 2]>
func.func @space_to_batch_pads_first(%x: tensor<1x5x1xi8>) -> tensor<2x3x1xi8> {
  %block = tfl.pseudo_const dense<2> : tensor<1xi32>
  %padding = tfl.pseudo_const dense<[[1, 0]]> : tensor<1x2xi32>
  %y = tfl.space_to_batch_nd %x, %block, %padding
      : (tensor<1x5x1xi8>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<2x3x1xi8>
  return %y : tensor<2x3x1xi8>
}

// CHECK-LABEL: @batch_to_space_crops_last(
// CHECK-NEXT:    %[[WHOLE:.+]] = ethosu.view %arg0 at <0 + [3 by 1, 2 by 3]>
// CHECK-NEXT:    ethosu.view %[[WHOLE]] at <1 + [5 by 1]>
func.func @batch_to_space_crops_last(%x: tensor<2x3x1xi8>) -> tensor<1x5x1xi8> {
  %block = tfl.pseudo_const dense<2> : tensor<1xi32>
  %crops = tfl.pseudo_const dense<[[1, 0]]> : tensor<1x2xi32>
  %y = tfl.batch_to_space_nd %x, %block, %crops
      : (tensor<2x3x1xi8>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<1x5x1xi8>
  return %y : tensor<1x5x1xi8>
}

// CHECK-LABEL: @pad_fills_with_the_zero_point(
// CHECK:         ethosu.pad {{.+}} before [1] value 200
!q = !quant.uniform<u8:f32, 0.5:200>
func.func @pad_fills_with_the_zero_point(%x: tensor<2x!q>) -> tensor<6x!q> {
  %padding = tfl.pseudo_const dense<[[1, 3]]> : tensor<1x2xi64>
  %y = tfl.pad %x, %padding : (tensor<2x!q>, tensor<1x2xi64>) -> tensor<6x!q>
  return %y : tensor<6x!q>
}

// CHECK-LABEL: @padv2_fills_with_its_value(
// CHECK-NEXT:    ethosu.pad %arg0 before [0, 2] value -7 : tensor<2x3xi8> -> tensor<3x5xi8>
func.func @padv2_fills_with_its_value(%x: tensor<2x3xi8>) -> tensor<3x5xi8> {
  %padding = tfl.pseudo_const dense<[[0, 1], [2, 0]]> : tensor<2x2xi32>
  %value = tfl.pseudo_const dense<-7> : tensor<i8>
  %y = tfl.padv2 %x, %padding, %value
      : (tensor<2x3xi8>, tensor<2x2xi32>, tensor<i8>) -> tensor<3x5xi8>
  return %y : tensor<3x5xi8>
}

// CHECK-LABEL: @mirror_pad_reflects_about_the_edge(
// CHECK-NEXT:    %[[EDGE:.+]] = ethosu.view %arg0 at <2 + [2 by -1]>
// CHECK-NEXT:    ethosu.assemble %[[EDGE]] at <0 + [2 by 1]>, %arg0 at <2 + [4 by 1]>
func.func @mirror_pad_reflects_about_the_edge(%x: tensor<4xi8>) -> tensor<6xi8> {
  %padding = tfl.pseudo_const dense<[[2, 0]]> : tensor<1x2xi32>
  %y = tfl.mirror_pad %x, %padding {mode = "REFLECT"}
      : (tensor<4xi8>, tensor<1x2xi32>) -> tensor<6xi8>
  return %y : tensor<6xi8>
}

// CHECK-LABEL: @concatenation_skips_an_empty_input(
// CHECK-NEXT:    ethosu.assemble %arg0 at <0 + [2 by 1]>, %arg0 at <2 + [2 by 1]>
func.func @concatenation_skips_an_empty_input(%x: tensor<2xi8>, %e: tensor<0xi8>) -> tensor<4xi8> {
  %y = tfl.concatenation %x, %e, %x : (tensor<2xi8>, tensor<0xi8>, tensor<2xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @pack_interleaves(
// CHECK-DAG:     %[[A:.+]] = ethosu.view %arg0 :
// CHECK-DAG:     %[[B:.+]] = ethosu.view %arg1 :
// CHECK:         ethosu.assemble %[[A]] at <0 + [3 by 2]>, %[[B]] at <1 + [3 by 2]>
func.func @pack_interleaves(%a: tensor<3xi8>, %b: tensor<3xi8>) -> tensor<3x2xi8> {
  %y = tfl.pack %a, %b {values_count = 2, axis = 1} : (tensor<3xi8>, tensor<3xi8>) -> tensor<3x2xi8>
  return %y : tensor<3x2xi8>
}

// CHECK-LABEL: @unpack(
// CHECK-DAG:     %[[A:.+]] = ethosu.view %arg0 at <0 + [3 by 2]>
// CHECK-DAG:     %[[B:.+]] = ethosu.view %arg0 at <1 + [3 by 2]>
// CHECK:         return %[[A]], %[[B]]
func.func @unpack(%x: tensor<3x2xi8>) -> (tensor<3xi8>, tensor<3xi8>) {
  %y:2 = tfl.unpack %x {num = 2, axis = 1} : (tensor<3x2xi8>) -> (tensor<3xi8>, tensor<3xi8>)
  return %y#0, %y#1 : tensor<3xi8>, tensor<3xi8>
}
