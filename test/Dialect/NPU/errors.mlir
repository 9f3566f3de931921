// RUN: ethosu-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{'strides' and 'tiles' have three entries}}
#bad = #npu.feature_map<1x1x1 of i8, region = 1, bases = [0], strides = [1, 1]>

// -----

// expected-error @+1 {{there is one base, or four with 'tiles'}}
#bad = #npu.feature_map<1x1x1 of i8, region = 1, bases = [0], strides = [1, 1, 1], tiles = [1, 1, 1]>

// -----

// expected-error @+1 {{an element has 8, 16, 32 or 64 bits, not 12}}
#bad = #npu.feature_map<1x1x1 of i12, region = 1, bases = [0], strides = [1, 1, 1]>

// -----

// expected-error @+1 {{three values for each channel}}
#bad = #npu.weights<shape = [1, 1, 1, 1], map = <0 + []>, input = <>, dilation = [1, 1], ifm_bytes = 1, block_depth = 1, traversal = depth_first, channels = [0], data = dense<1> : tensor<1xi8>>

// -----

// expected-error @+1 {{'block_depth' are positive}}
#bad = #npu.weights<shape = [1, 1, 1, 1], map = <0 + []>, input = <>, dilation = [1, 1], ifm_bytes = 1, block_depth = 0, traversal = depth_first, channels = [0, 1, 0], data = dense<1> : tensor<1xi8>>

// -----

// expected-error @+1 {{weights have 8 or 16 bits, unlike 'f32'}}
#bad = #npu.weights<shape = [1, 1, 1, 1], map = <0 + []>, input = <>, dilation = [1, 1], ifm_bytes = 1, block_depth = 1, traversal = depth_first, channels = [0, 1, 0], data = dense<1.0> : tensor<1xf32>>

// -----

// expected-error @+1 {{the map does not fit the shape and the data}}
#bad = #npu.weights<shape = [1, 1, 1, 1], map = <0 + [2 by 0]>, input = <>, dilation = [1, 1], ifm_bytes = 1, block_depth = 1, traversal = depth_first, channels = [0, 1, 0], data = dense<1> : tensor<1xi8>>

// -----

// A splat stores only its first element.
#filter = #npu.weights<shape = [1, 1, 1, 1], map = <1 + []>, input = <>, dilation = [1, 1], ifm_bytes = 1, block_depth = 1, traversal = depth_first, channels = [0, 1, 0], data = dense<1> : tensor<2xi8>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{has weights beyond the bytes of their data}}
    npu.dma #filter to #npu.span<1, 0, 32>
  }
}

// -----

// expected-error @+1 {{needs the bytes of its constants}}
npu.regions arena 0 fast 0 constants dense<1> : tensor<4xi32>

// -----

// expected-error @+1 {{attribute 'arena' failed to satisfy constraint}}
npu.regions arena -16 fast 0 constants dense<1> : tensor<4xi8>

// -----

// expected-error @+1 {{the module has no 'ethosu.system'}}
module {
  npu.program @p inputs [] outputs [] {
    npu.dma_wait 0
  }
}

// -----

func.func @host() {
  // expected-error @+1 {{expects parent op 'npu.program'}}
  npu.kernel_wait 0
  return
}

// -----

func.func @host() {
  // expected-error @+1 {{names @host, which is not a program}}
  npu.invoke @host() : () -> ()
  return
}

// -----

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [0] outputs [16, 32] {
    npu.dma_wait 0
  }
  func.func @host() {
    // expected-error @+1 {{must have 1 inputs and 2 outputs}}
    npu.invoke @p() : () -> ()
    return
  }
}

// -----

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{is not a command}}
    %0 = ethosu.constant dense<1> : tensor<1xi8>
  }
}

// -----

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{counts to 3, but the queue holds 2}}
    npu.kernel_wait 3
  }
}

// -----

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{counts to 65536, but the queue holds 1}}
    npu.dma_wait 65536
  }
}

// -----

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{length 32 differs from the source's 16}}
    npu.dma #npu.span<0, 0, 16> to #npu.span<1, 0, 32>
  }
}

// -----

#filter = #npu.weights<shape = [1, 1, 1, 1], map = <0 + []>, input = <>, dilation = [9, 1], ifm_bytes = 1, block_depth = 1, traversal = depth_first, channels = [0, 1, 0], data = dense<1> : tensor<1xi8>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{has weights for a dilation or a block that the NPU cannot have}}
    npu.dma #filter to #npu.span<1, 0, 32>
  }
}

// -----

#map = #npu.feature_map<1x1x1 of i8, region = 1, bases = [0], strides = [1, 1, 1]>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{has 'ifm2' if and only if it is binary}}
    npu.kernel min ifm #map ofm #map activation <min = 0, max = 1>
        block <1x2x8, input_end = 6, accumulator_start = 14> blockdep 0
  }
}

// -----

#map = #npu.feature_map<1x1x1 of i8, region = 1, bases = [0], strides = [1, 1, 1]>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{has 'ifm2' if and only if it is binary}}
    npu.kernel max_pool ifm #map ifm2 #map ofm #map activation <min = 0, max = 1>
        block <1x2x8, input_end = 6, accumulator_start = 14> blockdep 0
  }
}

// -----

#map = #npu.feature_map<1x1x1 of i8, region = 1, bases = [0], strides = [1, 1, 1]>
#filter = #npu.weights<shape = [1, 1, 1, 1], map = <0 + []>, input = <>, dilation = [1, 1], ifm_bytes = 1, block_depth = 1, traversal = depth_first, channels = [0, 1, 0], data = dense<1> : tensor<1xi8>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{cannot have both a filter and weight streams}}
    npu.kernel conv ifm #map ofm #map filter #filter weights [#npu.span<0, 0, 16>] activation <min = 0, max = 1>
        block <1x2x8, input_end = 6, accumulator_start = 14> blockdep 0
  }
}

// -----

#map = #npu.feature_map<1x1x1 of i8, region = 1, bases = [0], strides = [1, 1, 1]>
#filter = #npu.weights<shape = [1, 1, 1, 1], map = <0 + []>, input = <>, dilation = [1, 1], ifm_bytes = 1, block_depth = 1, traversal = depth_first, channels = [0, 1, 0], data = dense<1> : tensor<1xi8>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{has a filter for another kind, shape, block or traversal}}
    npu.kernel conv ifm #map ofm #map traversal part_kernel_first filter #filter activation <min = 0, max = 1>
        block <1x2x8, input_end = 6, accumulator_start = 14> blockdep 0
  }
}

// -----

#map = #npu.feature_map<1x1x1 of i8, region = 1, bases = [0], strides = [1, 1, 1]>
#filter = #npu.weights<shape = [1, 1, 1, 1], map = <0 + []>, input = <>, dilation = [1, 1], ifm_bytes = 1, block_depth = 1, traversal = depth_first, channels = [0, 1, 0], data = dense<1> : tensor<1xi8>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{has a filter for another kind, shape, block or traversal}}
    npu.kernel depthwise ifm #map ofm #map filter #filter activation <min = 0, max = 1>
        block <1x2x8, input_end = 6, accumulator_start = 14> blockdep 0
  }
}

// -----

#map = #npu.feature_map<1x1x1 of i8, region = 1, bases = [0], strides = [1, 1, 1]>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{has no filter that could be staged}}
    npu.kernel max_pool ifm #map ofm #map staged <1, 0, 16> activation <min = 0, max = 1>
        block <1x2x8, input_end = 6, accumulator_start = 14> blockdep 0
  }
}

// -----

// The target has the last word.
#map = #npu.feature_map<1x1x1 of i8, region = 1, bases = [0], strides = [1, 1, 1]>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{the inputs end at bank 8, but the block calls for 6}}
    npu.kernel max_pool ifm #map ofm #map activation <min = 0, max = 1>
        block <1x2x8, input_end = 8, accumulator_start = 14> blockdep 0
  }
}
