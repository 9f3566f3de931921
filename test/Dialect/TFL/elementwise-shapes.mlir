// RUN: ethosu-opt %s --split-input-file --verify-diagnostics

func.func @changes_its_shape(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot give the shape [5] from [4]}}
  %0 = tfl.abs %x : (tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @operands_do_not_broadcast(%x: tensor<4xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{cannot give the shape [4] from [4] and [3]}}
  %0 = tfl.add %x, %y : (tensor<4xf32>, tensor<3xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @operands_broadcast(%x: tensor<2x1xf32>, %y: tensor<3xf32>) {
  %0 = tfl.less %x, %y : (tensor<2x1xf32>, tensor<3xf32>) -> tensor<2x3xi1>
  return
}

func.func @open_and_absent_shapes_are_placeholders(%x: tensor<4xf32>) {
  %open = tfl.abs %x {tfl.tensor = #tfl.tensor<shape_signature = [-1]>} : (tensor<4xf32>) -> tensor<1xf32>
  %0 = tfl.abs %open : (tensor<1xf32>) -> tensor<4xf32>
  %absent = tfl.abs %x : (tensor<4xf32>) -> tensor<f32>
  return
}
