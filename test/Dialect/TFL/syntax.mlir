// RUN: ethosu-opt %s | ethosu-opt | FileCheck %s

// CHECK: !per_axis = !quant.uniform<i8:f32:0, {1.000000e+00,
// CHECK-LABEL: @constants
func.func @constants() {
  // CHECK-NEXT: tfl.pseudo_const dense<[1, 2]> : tensor<2xi32>{{$}}
  %0 = tfl.pseudo_const dense<[1, 2]> : tensor<2xi32>
  // CHECK-NEXT: dense<200> : tensor<2xui8> as !quant.uniform<u8:f32, 5.000000e-01:128>
  %1 = tfl.pseudo_const dense<200> : tensor<2xui8> as !quant.uniform<u8:f32, 0.5:128>
  // CHECK-NEXT: dense_resource<elided> : tensor<5xi8> as !per_axis
  %2 = tfl.pseudo_const dense_resource<elided> : tensor<5xi8>
      as !quant.uniform<i8:f32:0, {1.0, 2.0, 3.0, 4.0, 5.0}>
  return
}

// CHECK-LABEL: @tensors_without_data
func.func @tensors_without_data() {
  // CHECK-NEXT: tfl.placeholder {tfl.tensor = #tfl.tensor<name = "state", is_variable = true, arena_offset = 0>} : tensor<2xi16>
  %0 = tfl.placeholder {tfl.tensor = #tfl.tensor<arena_offset = 0, is_variable = true, name = "state">} : tensor<2xi16>
  // CHECK-NEXT: tfl.no_value{{$}}
  %1 = tfl.no_value
  // CHECK-NEXT: tfl.no_value omitted
  %2 = tfl.no_value omitted
  return
}

// CHECK-LABEL: @defaults_are_not_printed(
// CHECK-SAME:    %[[X:.+]]: tensor<4xf32>
func.func @defaults_are_not_printed(%x: tensor<4xf32>) {
  // CHECK-NEXT: tfl.add %[[X]], %[[X]] : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %0 = tfl.add %x, %x {fused_activation_function = "NONE", pot_scale_int16 = true}
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @opaque(
// CHECK-SAME:    %[[X:.+]]: tensor<4xf32>
func.func @opaque(%x: tensor<4xf32>) {
  // CHECK-NEXT: tfl.opaque "CUMSUM"(%[[X]]) {options = {exclusive = true}, tfl.options = "CumsumOptions"}
  %0 = tfl.opaque "CUMSUM"(%x) {options = {exclusive = true}, tfl.options = "CumsumOptions"}
      : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK-NEXT: tfl.opaque custom "ethos-u"() {custom_options = array<i8: 1, 4, 1>} : () -> ()
  tfl.opaque custom "ethos-u"() {custom_options = array<i8: 1, 4, 1>} : () -> ()
  return
}
