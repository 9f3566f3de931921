// RUN: ethosu-opt %s --split-input-file --npu-synchronize | FileCheck %s
// A second run finds the waits in place.
// RUN: ethosu-opt %s --split-input-file --npu-synchronize --npu-synchronize | FileCheck %s

// A block is one row, of 64 bytes.
#a = #npu.feature_map<8x4x16 of i8, region = 1, bases = [0], strides = [64, 16, 1]>
#b = #npu.feature_map<8x4x16 of i8, region = 1, bases = [512], strides = [64, 16, 1]>
#c = #npu.feature_map<8x4x16 of i8, region = 1, bases = [1024], strides = [64, 16, 1]>
#last_rows_of_b = #npu.feature_map<8x4x16 of i8, region = 1, bases = [896], strides = [64, 16, 1]>
#last_row_of_b = #npu.feature_map<8x4x16 of i8, region = 1, bases = [960], strides = [64, 16, 1]>
#fast_b = #npu.feature_map<8x4x16 of i8, region = 2, bases = [960], strides = [64, 16, 1]>
#ring = #npu.feature_map<8x4x16 of i8, region = 1, bases = [0, 0, 960, 0], strides = [64, 16, 1], tiles = [4, 1, 1]>
#even = #npu.feature_map<8x4x16 of i8, region = 1, bases = [512], strides = [128, 16, 1]>
#odd = #npu.feature_map<8x4x16 of i8, region = 1, bases = [576], strides = [128, 16, 1]>
#row = #npu.feature_map<1x4x16 of i8, region = 1, bases = [0], strides = [64, 16, 1]>
#other_row = #npu.feature_map<1x4x16 of i8, region = 1, bases = [2048], strides = [64, 16, 1]>
#deep = #npu.feature_map<1x4x64 of i8, region = 1, bases = [512], strides = [256, 64, 1]>
#top_of_deep = #npu.feature_map<1x4x16 of i8, region = 1, bases = [560], strides = [256, 64, 1]>
#clamp = #npu.activation<min = -128, max = 127>
#table = #npu.activation<min = -128, max = 127, function = table>
#block = #npu.block<1x4x16, input_end = 6, accumulator_start = 14>

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  // CHECK-LABEL: @read_of_a_copy inputs
  npu.program @read_of_a_copy inputs [] outputs [] {
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<0, 0, 16> to #npu.span<1, 496, 16>
    // CHECK-NEXT: npu.dma_wait 0
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
  }

  // CHECK-LABEL: @write_over_a_copy inputs
  npu.program @write_over_a_copy inputs [] outputs [] {
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<1, 512, 16> to #npu.span<1, 2048, 16>
    // CHECK-NEXT: npu.dma_wait 0
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
  }

  // Reads may share bytes, and neighbours do not meet.
  // CHECK-LABEL: @copy_beside_a_kernel inputs
  npu.program @copy_beside_a_kernel inputs [] outputs [] {
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<1, 0, 16> to #npu.span<1, 1024, 16>
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<1, 0, 16> to #npu.span<1, 1040, 16>
  }

  // CHECK-LABEL: @staged_weights inputs
  npu.program @staged_weights inputs [] outputs [] {
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<0, 160, 16> to #npu.span<1, 2048, 16>
    // CHECK-NEXT: npu.dma_wait 0
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel conv ifm #a ofm #c weights [#npu.span<1, 2048, 16>] scales [#npu.span<0, 0, 160>]
        activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel_wait 0
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<0, 176, 16> to #npu.span<1, 2048, 16>
  }

  // The newer operation may go on.
  // CHECK-LABEL: @copy_over_an_older_input inputs
  npu.program @copy_over_an_older_input inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 3
    npu.kernel max_pool ifm #b ofm #c activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel_wait 1
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<0, 0, 16> to #npu.span<1, 0, 16>
  }

  // Once the third is issued, the first is complete.
  // CHECK-LABEL: @copy_after_a_full_queue inputs
  npu.program @copy_after_a_full_queue inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 3
    npu.kernel max_pool ifm #b ofm #c activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 3
    npu.kernel max_pool ifm #c ofm #b activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<0, 0, 16> to #npu.span<1, 0, 16>
  }

  // CHECK-LABEL: @copy_of_a_copy inputs
  npu.program @copy_of_a_copy inputs [] outputs [] {
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<0, 0, 16> to #npu.span<1, 0, 16>
    // CHECK-NEXT: npu.dma_wait 0
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<1, 0, 16> to #npu.span<1, 16, 16>
  }

  // BLOCKDEP does not guard weights.
  // CHECK-LABEL: @computed_weights inputs
  npu.program @computed_weights inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel_wait 0
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel conv ifm #a ofm #c weights [#npu.span<1, 512, 16>] scales [#npu.span<0, 0, 160>]
        activation #clamp block #block blockdep 3
  }

  // A table is read until its operation ends. Others leave it alone.
  // CHECK-LABEL: @table inputs
  npu.program @table inputs [] outputs [] {
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<0, 0, 256> to #npu.span<8, 22528, 256>
    // CHECK-NEXT: npu.dma_wait 0
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #table block #block blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 3
    npu.kernel max_pool ifm #a ofm #c activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<0, 0, 256> to #npu.span<8, 22784, 256>
    // CHECK-NEXT: npu.kernel_wait 1
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<0, 256, 256> to #npu.span<8, 22528, 256>
  }

  // CHECK-LABEL: @first_job_needs_the_last_block inputs
  npu.program @first_job_needs_the_last_block inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #last_row_of_b ofm #a activation #clamp block #block blockdep 3
  }

  // CHECK-LABEL: @first_job_needs_the_last_block_but_one inputs
  npu.program @first_job_needs_the_last_block_but_one inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 1
    npu.kernel max_pool ifm #last_rows_of_b ofm #a activation #clamp block #block blockdep 3
  }

  // CHECK-LABEL: @second_job_wraps_to_the_last_block inputs
  npu.program @second_job_wraps_to_the_last_block inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 1
    npu.kernel max_pool ifm #ring ofm #c activation #clamp block #block blockdep 3
  }

  // CHECK-LABEL: @second_input_needs_the_last_block inputs
  npu.program @second_input_needs_the_last_block inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel min ifm #a ifm2 #last_row_of_b ofm #a activation #clamp
        block <1x4x16, input_end = 22, input2_start = 6, accumulator_start = 22> blockdep 3
  }

  // The first job reads rows 0 to 6.
  // CHECK-LABEL: @window_reaches_the_last_block inputs
  npu.program @window_reaches_the_last_block inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 1
    npu.kernel max_pool ifm #b ofm <2x4x16 of i8, region = 1, bases = [0], strides = [64, 16, 1]>
        window [7, 1] activation #clamp block #block blockdep 3
  }

  // A convolution reads 32 channels in a job.
  // CHECK-LABEL: @second_slab_needs_the_last_block inputs
  npu.program @second_slab_needs_the_last_block inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #row ofm #top_of_deep activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 1
    npu.kernel conv ifm #deep ofm #other_row weights [#npu.span<0, 160, 16>] scales [#npu.span<0, 0, 160>]
        activation #clamp block #block blockdep 3
  }

  // CHECK-LABEL: @other_region inputs
  npu.program @other_region inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 3
    npu.kernel max_pool ifm #fast_b ofm #a activation #clamp block #block blockdep 3
  }

  // CHECK-LABEL: @interleaved_rows inputs
  npu.program @interleaved_rows inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #even activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 3
    npu.kernel max_pool ifm #odd ofm #a activation #clamp block #block blockdep 3
  }
}

// -----

#a = #npu.feature_map<8x4x16 of i8, region = 1, bases = [0], strides = [64, 16, 1]>
#b = #npu.feature_map<8x4x16 of i8, region = 1, bases = [512], strides = [64, 16, 1]>
#c = #npu.feature_map<8x4x16 of i8, region = 1, bases = [1024], strides = [64, 16, 1]>
#clamp = #npu.activation<min = -128, max = 127>
#table = #npu.activation<min = -128, max = 127, function = table>
#block = #npu.block<1x4x16, input_end = 4, accumulator_start = 12>
#beside_table = #npu.block<1x4x16, input_end = 4, accumulator_start = 10>

// With 16 banks, an operation without a table has its accumulators where the tables lie.
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-64">} {
  // CHECK-LABEL: @accumulators_overwrite_tables inputs
  npu.program @accumulators_overwrite_tables inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #clamp block #block blockdep 3
    // CHECK-NEXT: npu.kernel_wait 0
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<0, 0, 256> to #npu.span<8, 14336, 256>
    // CHECK-NEXT: npu.dma_wait 0
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #b activation #table block #beside_table blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 3
    npu.kernel max_pool ifm #a ofm #b activation #table block #beside_table blockdep 3
    // CHECK-NEXT: npu.kernel {{.*}} blockdep 0
    npu.kernel max_pool ifm #a ofm #c activation #clamp block #block blockdep 3
  }
}

// -----

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u65-256">} {
  // CHECK-LABEL: @two_copies_at_once inputs
  npu.program @two_copies_at_once inputs [] outputs [] {
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<0, 0, 16> to #npu.span<1, 0, 16>
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<0, 0, 16> to #npu.span<1, 16, 16>
    // CHECK-NEXT: npu.dma_wait 1
    // CHECK-NEXT: npu.dma #
    npu.dma #npu.span<1, 0, 16> to #npu.span<1, 32, 16>
  }
}
