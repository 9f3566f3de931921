// RUN: ethosu-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @syntax(
// CHECK: ethosu.matmul %{{.+}} as <zero_point = 3>, %{{.+}} bias [1, 2] shift [4]
// CHECK: ethosu.transpose_conv2d %{{.+}}, %{{.+}} stride [2, 3] offset [-1, 0]
// CHECK: ethosu.resize mean %{{.+}} rows [0, 1] columns [-1, 1, 3] units [2, 4]
// CHECK: ethosu.argmax smallest unsigned %{{.+}} axis 3
// CHECK: ethosu.load_state %arg0 : tensor<1x2x2x2xi8>
// CHECK: ethosu.store_state %{{.+}} into %arg0
func.func @syntax(%x: tensor<1x2x2x2xi8>) {
  %w = ethosu.constant dense<1> : tensor<4x3x3x2xi8>
  %0 = ethosu.matmul %x as <zero_point = 3>, %x bias [1, 2] shift [4]
      : (tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>) -> tensor<1x2x2x2xi8>
  %1 = ethosu.transpose_conv2d %x, %w stride [2, 3] offset [-1, 0]
      : (tensor<1x2x2x2xi8>, tensor<4x3x3x2xi8>) -> tensor<1x4x6x4xi32>
  %2 = ethosu.resize mean %x rows [0, 1] columns [-1, 1, 3] units [2, 4]
      : (tensor<1x2x2x2xi8>) -> tensor<1x2x3x2xi8>
  %3 = ethosu.argmax smallest unsigned %x axis 3 : (tensor<1x2x2x2xi8>) -> tensor<1x2x2xi32>
  %4 = ethosu.load_state %x : tensor<1x2x2x2xi8>
  ethosu.store_state %0 into %x : tensor<1x2x2x2xi8>
  return
}

// -----

func.func @depths_differ(%x: tensor<2x3xi8>) {
  // expected-error @+1 {{cannot multiply 3 columns by 2 rows}}
  %0 = ethosu.matmul %x, %x : (tensor<2x3xi8>, tensor<2x3xi8>) -> tensor<2x3xi32>
  return
}

// -----

func.func @filter_depth(%x: tensor<1x2x2x2xi8>) {
  %w = ethosu.constant dense<1> : tensor<4x3x3x1xi8>
  // expected-error @+1 {{has filters of depth 1 for 2 input channels}}
  %0 = ethosu.transpose_conv2d %x, %w : (tensor<1x2x2x2xi8>, tensor<4x3x3x1xi8>) -> tensor<1x4x4x4xi8>
  return
}

// -----

func.func @backwards(%x: tensor<1x2x2x2xi8>) {
  // expected-error @+1 {{needs positions that never decrease}}
  %0 = ethosu.resize %x rows [1, 0] columns [0] : (tensor<1x2x2x2xi8>) -> tensor<1x2x1x2xi8>
  return
}

// -----

func.func @wide_mean(%x: tensor<1x2x2x2xi16>) {
  // expected-error @+1 {{cannot scale such large sums this way}}
  %0 = ethosu.resize mean %x rows [1] columns [1] units [999, 999]
      : (tensor<1x2x2x2xi16>) -> tensor<1x1x1x2xi16>
  return
}

// -----

func.func @missing_axis(%x: tensor<2xi8>) {
  // expected-error @+1 {{has no axis 1}}
  %0 = ethosu.argmax %x axis 1 : (tensor<2xi8>) -> tensor<i32>
  return
}
