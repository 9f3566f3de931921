// RUN: ethosu-opt %s --npu-encode-weights | FileCheck %s
// RUN: sed 's/input_end = 6, accumulator_start = 14/input_end = 10, accumulator_start = 30/; s/ethos-u55-128/ethos-u65-512/' %s \
// RUN:   | ethosu-opt --npu-encode-weights | FileCheck %s --check-prefix=TWO-CORES
// RUN: sed 's/512, 256>/512, 16>/' %s | not ethosu-opt --npu-encode-weights 2>&1 | FileCheck %s --check-prefix=SMALL
// RUN: not ethosu-opt %s --npu-synchronize 2>&1 | FileCheck %s --check-prefix=OPEN
// RUN: not ethosu-translate %s --emit-command-stream 2>&1 | FileCheck %s --check-prefix=OPEN
// RUN: grep -v ' fast 0 ' %s | not ethosu-opt --npu-encode-weights 2>&1 | FileCheck %s --check-prefix=NO-REGIONS

// SMALL: error: 'npu.dma' op copies {{[0-9]+}} bytes of weights to a buffer of 16
// OPEN: error: 'npu.kernel' op has weights that --npu-encode-weights must encode
// NO-REGIONS: error: expected one 'npu.regions'

#filter = #npu.weights<shape = [2, 1, 1, 2], map = <0 + [4 by 1]>, input = <>, dilation = [1, 1], ifm_bytes = 1,
    block_depth = 2, traversal = depth_first, channels = [1, 2, 3, 4, 5, 6], data = dense<[1, 2, 3, 4]> : tensor<4xi8>>
#rescaled = #npu.weights<shape = [2, 1, 1, 2], map = <0 + [4 by 1]>, input = <>, dilation = [1, 1], ifm_bytes = 1,
    block_depth = 2, traversal = depth_first, channels = [9, 9, 9, 9, 9, 9], data = dense<[1, 2, 3, 4]> : tensor<4xi8>>
#alone = #npu.weights<shape = [2, 1, 1, 2], map = <0 + [4 by 1]>, input = <>, dilation = [1, 1], ifm_bytes = 1,
    block_depth = 2, traversal = depth_first, channels = [1, 2, 3, 4, 5, 6], data = dense<[4, 3, 2, 1]> : tensor<4xi8>>
#in = #npu.feature_map<2x2x2 of i8, region = 1, bases = [0], strides = [4, 2, 1]>
#out = #npu.feature_map<2x2x2 of i8, region = 1, bases = [16], strides = [4, 2, 1]>
#clamp = #npu.activation<min = -128, max = 127>
#block = #npu.block<2x2x16, input_end = 6, accumulator_start = 14>

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  npu.program @p inputs [] outputs [] {
    // The streams follow the constants that were there.
    // CHECK: npu.kernel {{.*}} weights [#npu.span<0, 48, [[#BYTES:]]>] scales [#npu.span<0, 16, 32>]
    // TWO-CORES: weights [#npu.span<0, 32, [[#]]>, #npu.span<0, [[#]], [[#]]>]
    // TWO-CORES-SAME: scales [#npu.span<0, 16, 16>, #npu.span<0, [[#]], 16>]
    npu.kernel conv ifm #in ofm #out filter #filter activation #clamp block #block blockdep 0

    // Equal weights are stored once.
    // CHECK-NEXT: weights [#npu.span<0, 48, [[#BYTES]]>] scales [#npu.span<0, [[#48 + BYTES]], 32>]
    npu.kernel conv ifm #in ofm #out filter #rescaled activation #clamp block #block blockdep 0

    // One copy moves the scales and the weights, and no more.
    // CHECK-NEXT: npu.dma #npu.span<0, [[#]], [[#32 + BYTES]]> to #npu.span<1, 512, [[#32 + BYTES]]>
    // CHECK-NEXT: weights [#npu.span<1, 544, [[#BYTES]]>] scales [#npu.span<1, 512, 32>]
    npu.dma #alone to #npu.span<1, 512, 256>
    npu.kernel conv ifm #in ofm #out filter #alone staged <1, 512, 256> activation #clamp block #block blockdep 0

    // Weights that have several sets of scales are copied without them, so that one copy serves all.
    // CHECK-NEXT: npu.dma #npu.span<0, 48, [[#BYTES]]> to #npu.span<1, 512, [[#BYTES]]>
    // CHECK-NEXT: weights [#npu.span<1, 512, [[#BYTES]]>] scales [#npu.span<0, 16, 32>]
    // CHECK-NEXT: weights [#npu.span<1, 512, [[#BYTES]]>] scales [#npu.span<0, [[#48 + BYTES]], 32>]
    npu.dma #filter to #npu.span<1, 512, 256>
    npu.kernel conv ifm #in ofm #out filter #filter staged <1, 512, 256> activation #clamp block #block blockdep 0
    npu.kernel conv ifm #in ofm #out filter #rescaled staged <1, 512, 256> activation #clamp block #block blockdep 0
  }
  // A record has a bias of five bytes, a multiplier of four and a shift.
  // CHECK: 0x{{(08000000)?}}0A0B{{.+}}0100000000020000000304000000000500000006
  npu.regions arena 1024 fast 0 constants dense<[10, 11]> : tensor<2xi8>
}
