"""The real networks that the tests run."""

from support.environment import shared_names

# These need no CPU operator.
WHOLLY_ON_NPU = [
    "ad01",
    "resnet",
    "resnet_large",
    "kws",
    "vww",
    "streaming_wakeword",
    "person_detect",
    "micro_speech",
    "kws_cnn_small",
    "kws_micronet_m",
    "mobilenet_v1_uint8",
    "mobilenet_v2",
]
OTHER_MODELS = [name for name in shared_names("models") if name not in WHOLLY_ON_NPU]
CASES = shared_names("cases")

# Each memory mode, with an accelerator and a system that can have it.
MEMORY_MODES = [
    ("ethos-u55-128", "Ethos_U55_High_End_Embedded", "Sram_Only"),
    ("ethos-u65-256", "Ethos_U65_Embedded", "Shared_Sram"),
    ("ethos-u65-512", "Ethos_U65_High_End", "Dedicated_Sram"),
]

_LARGE = {
    *("mobilenet_v2", "mobilenet_v2_nchw", "deeplab_v3_uint8", "ssd_mobilenet_v1_uint8"),
    *("movenet_lightning", "blazepose_detector", "selfie_segmenter", "vit_tiny"),
}


def inferences_for(name):
    """Two are enough to catch a stream that relies on what the last run left behind."""
    return 2 if name in _LARGE else 6
