// RUN: ethosu-opt %s --npu-prefetch | FileCheck %s

// Each kernel operation takes far longer than a copy of 16 bytes.
#a = #npu.feature_map<64x16x16 of i8, region = 1, bases = [0], strides = [256, 16, 1]>
#b = #npu.feature_map<64x16x16 of i8, region = 1, bases = [16384], strides = [256, 16, 1]>
#c = #npu.feature_map<64x16x16 of i8, region = 1, bases = [32768], strides = [256, 16, 1]>
#clamp = #npu.activation<min = -128, max = 127>
#block = #npu.block<1x4x16, input_end = 6, accumulator_start = 14>

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  // CHECK-LABEL: @copy_passes_what_it_does_not_touch inputs
  // CHECK-COUNT-2: npu.kernel
  // CHECK-NEXT: npu.dma
  // CHECK-COUNT-2: npu.kernel
  npu.program @copy_passes_what_it_does_not_touch inputs [] outputs [] {
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 0
    npu.kernel max_pool ifm #b ofm #a activation #clamp block #block blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 0
    npu.dma #npu.span<0, 0, 16> to #npu.span<1, 32768, 16>
    npu.kernel max_pool ifm #c ofm #a activation #clamp block #block blockdep 0
  }

  // CHECK-LABEL: @copy_stays_behind_a_reader_of_its_bytes inputs
  // CHECK-COUNT-3: npu.kernel
  // CHECK-NEXT: npu.dma
  npu.program @copy_stays_behind_a_reader_of_its_bytes inputs [] outputs [] {
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 0
    npu.kernel max_pool ifm #b ofm #a activation #clamp block #block blockdep 0
    npu.kernel max_pool ifm #c ofm #b activation #clamp block #block blockdep 0
    npu.dma #npu.span<0, 0, 16> to #npu.span<1, 32768, 16>
    npu.kernel max_pool ifm #c ofm #a activation #clamp block #block blockdep 0
  }

  // CHECK-LABEL: @copies_within_the_arena_keep_their_places inputs
  // CHECK-COUNT-3: npu.kernel
  // CHECK-NEXT: npu.dma
  npu.program @copies_within_the_arena_keep_their_places inputs [] outputs [] {
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 0
    npu.kernel max_pool ifm #b ofm #a activation #clamp block #block blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 0
    npu.dma #npu.span<1, 65536, 16> to #npu.span<1, 32768, 16>
    npu.kernel max_pool ifm #c ofm #a activation #clamp block #block blockdep 0
  }
}
