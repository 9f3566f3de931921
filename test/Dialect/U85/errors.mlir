// RUN: ethosu-opt %s --split-input-file --verify-diagnostics

#map = #u85.operand<<1x2x16 of i8, region = 1, bases = [0], strides = [32, 16, 1]>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{cannot run on ethos-u55-128}}
    u85.kernel max_pool ifm #map ofm #map accumulators <bits = 32>
        activation <min = 0, max = 1> block <1x2x16 in 1x2x16> blockdep 0
  }
}

// -----

#map = #u85.operand<<1x2x16 of i8, region = 1, bases = [0], strides = [32, 16, 1]>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{needs an order of the axes 0, 1 and 2}}
    u85.kernel max_pool ifm #map ofm #map order [0, 1, 1] accumulators <bits = 32>
        activation <min = 0, max = 1> block <1x2x16 in 1x2x16> blockdep 0
  }
}

// -----

#map = #u85.operand<<1x2x16 of i8, region = 1, bases = [0], strides = [32, 16, 1]>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{needs both 'min' and 'max', or neither}}
    u85.kernel max_pool ifm #map ofm #map accumulators <bits = 32>
        activation <min = 0> block <1x2x16 in 1x2x16> blockdep 0
  }
}

// -----

#map = #u85.operand<<1x2x16 of i8, region = 1, bases = [0], strides = [32, 16, 1]>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{has 'ifm2' if and only if it reads it}}
    u85.kernel add ifm #map ofm #map accumulators <bits = 32>
        activation <min = 0, max = 1> block <1x2x16 in 1x2x16> blockdep 0
  }
}

// -----

#map = #u85.operand<<1x2x16 of i8, region = 1, bases = [0], strides = [32, 16, 1]>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{has 'ifm2' if and only if it reads it}}
    u85.kernel max_pool ifm #map ifm2 #map ofm #map accumulators <bits = 32>
        activation <min = 0, max = 1> block <1x2x16 in 1x2x16> blockdep 0
  }
}

// -----

#map = #u85.operand<<1x2x16 of i8, region = 1, bases = [0], strides = [32, 16, 1]>>
#filter = #npu.weights<shape = [1, 1, 1, 1], map = <0 + []>, input = <>, dilation = [1, 1], ifm_bytes = 1,
    block_depth = 1, traversal = depth_first, channels = [0, 1, 0], data = dense<1> : tensor<1xi8>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{cannot have both a filter and streams}}
    u85.kernel conv ifm #map ofm #map filter #filter scales <0, 0, 160> accumulators <bits = 32>
        activation <min = 0, max = 1> block <1x2x16 in 1x2x16> blockdep 0
  }
}

// -----

#map = #u85.operand<<1x2x16 of i8, region = 1, bases = [0], strides = [32, 16, 1]>>
#filter = #npu.weights<shape = [1, 1, 1, 1], map = <0 + []>, input = <>, dilation = [1, 1], ifm_bytes = 1,
    block_depth = 1, traversal = depth_first, channels = [0, 1, 0], data = dense<1> : tensor<1xi8>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{has a filter for another kind, shape, block or traversal}}
    u85.kernel conv ifm #map ofm #map filter #filter accumulators <bits = 32>
        activation <min = 0, max = 1> block <1x2x16 in 1x2x16> blockdep 0
  }
}

// -----

#map = #u85.operand<<1x2x16 of i8, region = 1, bases = [0], strides = [32, 16, 1]>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{has no filter that could be staged}}
    u85.kernel max_pool ifm #map ofm #map staged <1, 64, 16> accumulators <bits = 32>
        activation <min = 0, max = 1> block <1x2x16 in 1x2x16> blockdep 0
  }
}

// -----

#map = #u85.operand<<1x2x16 of i8, region = 1, bases = [0], strides = [32, 16, 1]>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{needs 1 streams of weights}}
    u85.kernel conv ifm #map ofm #map accumulators <bits = 32>
        activation <min = 0, max = 1> block <1x2x16 in 1x2x16> blockdep 0
  }
}

// -----

#map = #u85.operand<<1x2x16 of i8, region = 1, bases = [0], strides = [32, 16, 1]>>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{micro-block: ethos-u85-256 has none of 1x1x3}}
    u85.kernel max_pool ifm #map ofm #map accumulators <bits = 32>
        activation <min = 0, max = 1> block <1x2x16 in 1x1x3> blockdep 0
  }
}

// -----

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{cannot run on ethos-u55-128}}
    u85.dma [4] from <region = 1, offset = 0, indexed = true>
        to <region = 1, offset = 64> at <region = 1, offset = 128, largest = 7>
  }
}

// -----

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{needs one, two or three sizes}}
    u85.dma [] from <region = 1, offset = 0, indexed = true>
        to <region = 1, offset = 64> at <region = 1, offset = 128, largest = 7>
  }
}

// -----

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{needs one, two or three sizes}}
    u85.dma [1, 2, 3, 4] from <region = 1, offset = 0, indexed = true>
        to <region = 1, offset = 64> at <region = 1, offset = 128, largest = 7>
  }
}

// -----

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{needs a side that is indexed}}
    u85.dma [4] from <region = 1, offset = 0>
        to <region = 1, offset = 64> at <region = 1, offset = 128, largest = 7>
  }
}

// -----

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{both sides of the copy are indexed}}
    u85.dma [4] from <region = 1, offset = 0, indexed = true>
        to <region = 1, offset = 64, indexed = true> at <region = 1, offset = 128, largest = 7>
  }
}

// -----

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{the copy has 1 planes of 0 runs of 4 bytes, so is empty}}
    u85.dma [0, 4] from <region = 1, offset = 0, indexed = true>
        to <region = 1, offset = 64> at <region = 1, offset = 128, largest = 7>
  }
}

// -----

#map = #npu.feature_map<1x1x1 of i8, region = 1, bases = [0], strides = [1, 1, 1]>
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  npu.program @p inputs [] outputs [] {
    // expected-error @+1 {{cannot run on ethos-u85-256}}
    npu.kernel max_pool ifm #map ofm #map activation <min = 0, max = 1>
        block <1x2x8, input_end = 6, accumulator_start = 14> blockdep 0
  }
}
