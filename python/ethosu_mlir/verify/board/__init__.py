"""Runs compiled models in Arm's prebuilt firmware, on an emulated Corstone-300 board.

QEMU emulates the Cortex-M55, and our simulator stands in for the NPU. From the bottom up:
`images` finds the firmware, `corstone320` fits that of the U85 to this board, `qemu` controls the
emulator, `machine` calls and intercepts the firmware's functions, `npu` plays the device, and
`runner` drives Arm's inference runner. Then `tflite`, `sources` and `pte` each run one kind of
file, and `diagnosis` explains a failure.
"""
