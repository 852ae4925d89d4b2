"""Writes a scenario's folder: the recording, its binaries and the bare streams."""

from pathlib import Path

from . import container, elf
from .images import KERNEL_LINK_ADDRESS, Image
from .scenario import Scenario

BUILD_ID_CACHE = "symfs/.debug"
# Unlike the code's offset in the file, so that a reader which confuses the two is found out.
LIBRARY_LINK_ADDRESS = 0x3000


def write(path: Path, content: bytes | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def symbols(image: Image) -> list[tuple[str, int, int]]:
    """Names, offsets and sizes. A function reaches to the next one."""
    starts = [address - image.address for address in image.functions.values()]
    ends = starts[1:] + [len(image.code)]
    found = [(name, start, end - start) for name, start, end in zip(image.functions, starts, ends)]
    if image.kind == "kernel":
        return [("_text", 0, 0), ("_stext", 0, 0), *found, ("_etext", len(image.code), 0)]
    return found


def executable(image: Image) -> bytes:
    kind, address = {
        "program": (elf.ET_EXEC, image.address),
        "library": (elf.ET_DYN, LIBRARY_LINK_ADDRESS),
        "vdso": (elf.ET_DYN, elf.CODE_OFFSET),
        "kernel": (elf.ET_EXEC, KERNEL_LINK_ADDRESS),
    }[image.kind]
    build_id = image.build_id[::-1] if "stale" in image.stored else image.build_id
    return elf.write_executable(kind, image.bits, address, image.code, symbols(image), build_id)


def write_user_image(image: Image, folder: Path) -> None:
    if "cache" in image.stored:
        digits = image.build_id.hex()
        entry = Path(image.path.lstrip("/"), digits)
        name = "vdso" if image.kind == "vdso" else "elf"
        write(folder / BUILD_ID_CACHE / entry / name, executable(image))
        link = folder / BUILD_ID_CACHE / ".build-id" / digits[:2] / digits[2:]
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to("../.." / entry)
    elif "nowhere" not in image.stored:
        write(folder / "symfs" / image.path.lstrip("/"), executable(image))


def write_kernel(kernel: Image, modules: list[Image], folder: Path) -> None:
    kallsyms = "".join(
        f"{image.address + offset:016x} T {name}"
        + ("\n" if image is kernel else f"\t[{image.name}]\n")
        for image in (kernel, *modules) for name, offset, _ in symbols(image))
    if "vmlinux" in kernel.stored:
        write(folder / "symfs/vmlinux", executable(kernel))
    if "kallsyms" in kernel.stored:
        write(folder / "kallsyms", kallsyms)
    if "kcore" in kernel.stored:
        copies = folder / "perf.data/kcore_dir"
        write(copies / "kallsyms", kallsyms)
        write(copies / "modules", "".join(
            f"{image.name} {image.mapped_size} 0 - Live {image.address:#x}\n" for image in modules))
        write(copies / "kcore",
              elf.write_core({image.address: image.code for image in (kernel, *modules)}))


def write_raw(scenario: Scenario, folder: Path) -> None:
    listing = ""
    for image in scenario.images.images:
        if image.kind != "patch" and not {"nowhere", "stale"} & set(image.stored):
            write(folder / f"raw/{image.name}.bin", image.code)
            listing += f"raw/{image.name}.bin 0 {len(image.code):x} {image.address:x}\n"
    write(folder / "raw/images.txt", listing)
    for stream in scenario.streams:
        write(folder / f"raw/{stream.name}.pt", bytes(stream.data))


def write_folder(scenario: Scenario, folder: Path) -> None:
    (folder / BUILD_ID_CACHE).mkdir(parents=True, exist_ok=True)
    kernels = scenario.images.of_kind("kernel")
    in_directory = any("kcore" in kernel.stored for kernel in kernels)
    piped = scenario.settings.form == "pipe"
    write(folder / ("perf.data/data" if in_directory else "perf.data"),
          container.as_pipe(scenario) if piped else container.as_file(scenario, in_directory))
    for kernel in kernels:
        write_kernel(kernel, scenario.images.of_kind("module"), folder)
    for image in scenario.images.images:
        if image.is_user:
            write_user_image(image, folder)
    write_raw(scenario, folder)
    write(folder / "labels.txt", "".join(
        f"{name} {address:x}\n" for name, address in scenario.labels.addresses.items()))
