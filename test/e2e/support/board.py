"""Runs compiled models and generated C in Arm's firmware, on QEMU."""

from support.environment import run_tool
from support.harness import reference
from support.tflite.surgery import read


def run(model, compiled, **options):
    return reference(read(model), 3).verify(compiled, firmware=True, **options)


def assert_exact(model, compiled):
    report = run(model, compiled)
    assert report.ok, str(report)
    return report


def write_sources(folder, model, *flags, edit=lambda text: text):
    (folder / "net.tflite").write_bytes(read(model))
    source = folder / "net.c"
    run_tool("ethosu-compile", folder / "net.tflite", "-o", source, *flags)
    source.write_text(edit(source.read_text()))
    return source
