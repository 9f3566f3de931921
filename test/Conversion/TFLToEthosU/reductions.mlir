// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s --implicit-check-not=cpu_reason

!a = !quant.uniform<i8:f32, 0.5:-3>
!b = !quant.uniform<i8:f32, 0.125:7>

// CHECK-LABEL: @mean_divides_in_its_multiplier(
// CHECK:         ethosu.reduce sum {{.+}} scale <715827882, 33> {{.+}} -> tensor<1x5x1xi8>
func.func @mean_divides_in_its_multiplier(%x: tensor<3x5x4x!a>) -> tensor<5x!a> {
  %axes = tfl.pseudo_const dense<[-1, 0]> : tensor<2xi32>
  %y = tfl.mean %x, %axes : (tensor<3x5x4x!a>, tensor<2xi32>) -> tensor<5x!a>
  return %y : tensor<5x!a>
}

// CHECK-LABEL: @sum(
// CHECK:         ethosu.reduce sum %{{[0-9]+}} as <zero_point = -3> scale <1073741824, 28>
// CHECK-SAME:      output <zero_point = 7> : (tensor<3x4xi8>) -> tensor<3x1xi8>
func.func @sum(%x: tensor<3x4x!a>) -> tensor<3x1x!b> {
  %axes = tfl.pseudo_const dense<1> : tensor<1xi32>
  %y = tfl.sum %x, %axes {keep_dims = true} : (tensor<3x4x!a>, tensor<1xi32>) -> tensor<3x1x!b>
  return %y : tensor<3x1x!b>
}

// CHECK-LABEL: @reduce_max(
// CHECK:         ethosu.reduce max %{{[0-9]+}} : (tensor<3x4xi8>) -> tensor<1x4xi8>
func.func @reduce_max(%x: tensor<3x4x!a>) -> tensor<4x!a> {
  %axes = tfl.pseudo_const dense<0> : tensor<1xi32>
  %y = tfl.reduce_max %x, %axes : (tensor<3x4x!a>, tensor<1xi32>) -> tensor<4x!a>
  return %y : tensor<4x!a>
}

// CHECK-LABEL: @reduce_min(
// CHECK:         ethosu.reduce min %{{[0-9]+}} : (tensor<3x4xi8>) -> tensor<3x1xi8>
func.func @reduce_min(%x: tensor<3x4x!a>) -> tensor<3x!a> {
  %axes = tfl.pseudo_const dense<-1> : tensor<1xi32>
  %y = tfl.reduce_min %x, %axes : (tensor<3x4x!a>, tensor<1xi32>) -> tensor<3x!a>
  return %y : tensor<3x!a>
}

// CHECK-LABEL: @reduce_all_is_a_minimum(
// CHECK:         ethosu.reduce min %{{[0-9]+}} : (tensor<3x4xi8>) -> tensor<3x1xi8>
func.func @reduce_all_is_a_minimum(%x: tensor<3x4xi1>) -> tensor<3xi1> {
  %axes = tfl.pseudo_const dense<1> : tensor<1xi32>
  %y = tfl.reduce_all %x, %axes : (tensor<3x4xi1>, tensor<1xi32>) -> tensor<3xi1>
  return %y : tensor<3xi1>
}

// CHECK-LABEL: @reduce_any_is_a_maximum(
// CHECK:         ethosu.reduce max %{{[0-9]+}} : (tensor<3x4xi8>) -> tensor<3x1xi8>
func.func @reduce_any_is_a_maximum(%x: tensor<3x4xi1>) -> tensor<3xi1> {
  %axes = tfl.pseudo_const dense<1> : tensor<1xi32>
  %y = tfl.reduce_any %x, %axes : (tensor<3x4xi1>, tensor<1xi32>) -> tensor<3xi1>
  return %y : tensor<3xi1>
}

// Each of the two steps scales by the root of 1/2, which is 23170 / 2^15.
// CHECK-LABEL: @reduce_prod(
// CHECK:         ethosu.identity %{{[0-9]+}} as <zero_point = -3> {{.*}} -> tensor<2x4xi32>
// CHECK:         ethosu.constant dense<23170>
// CHECK:         %[[PRODUCT:.+]] = ethosu.binary_elementwise mul {{.*}} scale <1, 15>
// CHECK-SAME:      -> tensor<1x4xi32>
// CHECK:         ethosu.identity %[[PRODUCT]] scale <23170, 15> output <zero_point = -3,
func.func @reduce_prod(%x: tensor<2x4x!a>) -> tensor<1x4x!a> {
  %axes = tfl.pseudo_const dense<0> : tensor<1xi32>
  %y = tfl.reduce_prod %x, %axes {keep_dims = true}
      : (tensor<2x4x!a>, tensor<1xi32>) -> tensor<1x4x!a>
  return %y : tensor<1x4x!a>
}

// CHECK-LABEL: @arg_max(
// CHECK:         ethosu.argmax %{{[0-9]+}} axis 1 : (tensor<3x4xi8>) -> tensor<3xi32>
func.func @arg_max(%x: tensor<3x4x!a>) -> tensor<3xi32> {
  %axis = tfl.pseudo_const dense<-1> : tensor<i32>
  %y = tfl.arg_max %x, %axis : (tensor<3x4x!a>, tensor<i32>) -> tensor<3xi32>
  return %y : tensor<3xi32>
}

// CHECK-LABEL: @arg_min(
// CHECK:         ethosu.argmax smallest unsigned %{{[0-9]+}} axis 0 :
func.func @arg_min(%x: tensor<3x4xui8>) -> tensor<4xi32> {
  %axis = tfl.pseudo_const dense<0> : tensor<i32>
  %y = tfl.arg_min %x, %axis : (tensor<3x4xui8>, tensor<i32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// Each key is 8 times an element, plus an offset that falls with its index.
// CHECK-LABEL: @topk(
// CHECK:         ethosu.constant dense<[1031, 1030, 1029, 1028, 1027, 1026, 1025, 1024]>
// CHECK:         %[[FIRST:.+]] = ethosu.reduce max
// CHECK:         %[[SECOND:.+]] = ethosu.reduce max
// CHECK-NEXT:    ethosu.assemble %[[FIRST]] at <0 + []>, %[[SECOND]] at <1 + []>
func.func @topk(%x: tensor<1x8x!a>) -> (tensor<1x2x!a>, tensor<1x2xi32>) {
  %k = tfl.pseudo_const dense<2> : tensor<i32>
  %y:2 = tfl.topk_v2 %x, %k : (tensor<1x8x!a>, tensor<i32>) -> (tensor<1x2x!a>, tensor<1x2xi32>)
  return %y#0, %y#1 : tensor<1x2x!a>, tensor<1x2xi32>
}
