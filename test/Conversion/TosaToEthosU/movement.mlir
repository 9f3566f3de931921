// RUN: ethosu-opt %s --tosa-to-ethosu | FileCheck %s

// CHECK-LABEL: @identity_makes_a_second_tensor(
// CHECK-NEXT:    %[[Y:.+]] = ethosu.identity %arg0 :
// CHECK-NEXT:    return %[[Y]]
func.func @identity_makes_a_second_tensor(%x: tensor<4xi8>) -> tensor<4xi8> {
  %y = tosa.identity %x : (tensor<4xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @reshape(
// CHECK-NEXT:    ethosu.view %arg0 : tensor<2x3xi8> -> tensor<3x2xi8>
func.func @reshape(%x: tensor<2x3xi8>) -> tensor<3x2xi8> {
  %shape = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.reshape %x, %shape : (tensor<2x3xi8>, !tosa.shape<2>) -> tensor<3x2xi8>
  return %y : tensor<3x2xi8>
}

// CHECK-LABEL: @transpose(
// CHECK-NEXT:    ethosu.view %arg0 at <0 + [4 by 1, 6 by 4]>
func.func @transpose(%x: tensor<2x3x4xi8>) -> tensor<4x2x3xi8> {
  %y = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (tensor<2x3x4xi8>) -> tensor<4x2x3xi8>
  return %y : tensor<4x2x3xi8>
}

// CHECK-LABEL: @reverse(
// CHECK-NEXT:    ethosu.view %arg0 at <3 + [2 by -3, 3 by 1]>
func.func @reverse(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %y = tosa.reverse %x {axis = 0 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  return %y : tensor<2x3xi8>
}

// CHECK-LABEL: @slice(
// CHECK-NEXT:    ethosu.view %arg0 at <8 + [2 by 6, 3 by 1]>
func.func @slice(%x: tensor<4x6xi8>) -> tensor<2x3xi8> {
  %start = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.slice %x, %start, %size
      : (tensor<4x6xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x3xi8>
  return %y : tensor<2x3xi8>
}

// CHECK-LABEL: @tile(
// CHECK-NEXT:    ethosu.view %arg0 at <0 + [2 by 3, 4 by 0, 3 by 1]>
func.func @tile(%x: tensor<2x3xi8>) -> tensor<2x12xi8> {
  %multiples = tosa.const_shape {values = dense<[1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.tile %x, %multiples : (tensor<2x3xi8>, !tosa.shape<2>) -> tensor<2x12xi8>
  return %y : tensor<2x12xi8>
}

// CHECK-LABEL: @concat(
// CHECK-NEXT:    ethosu.assemble %arg0 at <0 + [2 by 7, 3 by 1]>, %arg1 at <3 + [2 by 7, 4 by 1]>
func.func @concat(%a: tensor<2x3xi8>, %b: tensor<2x4xi8>) -> tensor<2x7xi8> {
  %y = tosa.concat %a, %b {axis = 1 : i32} : (tensor<2x3xi8>, tensor<2x4xi8>) -> tensor<2x7xi8>
  return %y : tensor<2x7xi8>
}

// CHECK-LABEL: @pad(
// CHECK-NEXT:    ethosu.pad %arg0 before [0, 2] value -7 : tensor<2x3xi8> -> tensor<3x5xi8>
func.func @pad(%x: tensor<2x3xi8>) -> tensor<3x5xi8> {
  %padding = tosa.const_shape {values = dense<[0, 1, 2, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %value = "tosa.const"() <{values = dense<-7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.pad %x, %padding, %value
      : (tensor<2x3xi8>, !tosa.shape<4>, tensor<1xi8>) -> tensor<3x5xi8>
  return %y : tensor<3x5xi8>
}

// CHECK-LABEL: @gather_is_one_op(
// CHECK-NEXT:    %[[Y:.+]] = ethosu.gather %arg0 at %arg1 :
// CHECK-NEXT:    return %[[Y]]
func.func @gather_is_one_op(%x: tensor<2x6x4xi8>, %indices: tensor<2x3xi32>) -> tensor<2x3x4xi8> {
  %y = tosa.gather %x, %indices : (tensor<2x6x4xi8>, tensor<2x3xi32>) -> tensor<2x3x4xi8>
  return %y : tensor<2x3x4xi8>
}
