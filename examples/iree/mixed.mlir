// A module as a host compiler has it. Two convolutions in TOSA are for the NPU. Between and after
// them is floating-point work for the host, in linalg and arith.
#each = affine_map<(n, y, x, c) -> (n, y, x, c)>
#pixel = affine_map<(n, y, x, c) -> (n, y, x, 0)>

func.func private @requantize(%sums: tensor<1x8x8x2xi32>) -> tensor<1x8x8x2xi8> {
  %multiplier = arith.constant dense<1518500250> : tensor<1xi32>
  %shift = arith.constant dense<35> : tensor<1xi8>
  %zero8 = arith.constant dense<0> : tensor<1xi8>
  %zero32 = arith.constant dense<0> : tensor<1xi32>
  %bytes = tosa.rescale %sums, %multiplier, %shift, %zero32, %zero8
      {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true}
      : (tensor<1x8x8x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x8x8x2xi8>
  return %bytes : tensor<1x8x8x2xi8>
}

func.func @main(%image: tensor<1x8x8x2xi8>, %gain: tensor<1x8x8x1xf32>) -> tensor<1x8x8x2xf32> {
  %first = "tosa.const"() <{values = dense<[[[[-1, 0], [5, 9]], [[-9, -7], [6, 9]]], [[[-5, -4], [7, -1]], [[-4, 6], [-5, -2]]]]> : tensor<2x2x2x2xi8>}> : () -> tensor<2x2x2x2xi8>
  %second = "tosa.const"() <{values = dense<[[[[3, 1], [-8, -9]], [[7, 5], [6, 1]]], [[[6, -3], [-1, 5]], [[-7, -4], [-7, -1]]]]> : tensor<2x2x2x2xi8>}> : () -> tensor<2x2x2x2xi8>
  %bias = "tosa.const"() <{values = dense<[100, -60]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %zero8 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>

  %features_sum = tosa.conv2d %image, %first, %bias, %zero8, %zero8
      {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 1, 1>}
      : (tensor<1x8x8x2xi8>, tensor<2x2x2x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x8x8x2xi32>
  %features = call @requantize(%features_sum) : (tensor<1x8x8x2xi32>) -> tensor<1x8x8x2xi8>

  %empty = tensor.empty() : tensor<1x8x8x2xf32>
  %gained = linalg.generic
      {indexing_maps = [#each, #pixel, #each], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%features, %gain : tensor<1x8x8x2xi8>, tensor<1x8x8x1xf32>) outs(%empty : tensor<1x8x8x2xf32>) {
  ^bb0(%feature: i8, %factor: f32, %unused: f32):
    %real = arith.sitofp %feature : i8 to f32
    %product = arith.mulf %real, %factor : f32
    linalg.yield %product : f32
  } -> tensor<1x8x8x2xf32>
  %rounded = tosa.cast %gained : (tensor<1x8x8x2xf32>) -> tensor<1x8x8x2xi8>

  %scores_sum = tosa.conv2d %rounded, %second, %bias, %zero8, %zero8
      {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 1, 1>}
      : (tensor<1x8x8x2xi8>, tensor<2x2x2x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x8x8x2xi32>
  %scores = call @requantize(%scores_sum) : (tensor<1x8x8x2xi32>) -> tensor<1x8x8x2xi8>

  %result = tosa.cast %scores : (tensor<1x8x8x2xi8>) -> tensor<1x8x8x2xf32>
  return %result : tensor<1x8x8x2xf32>
}
