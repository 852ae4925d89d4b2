"""The pieces of code in a scenario, and the statements that declare them."""

import hashlib
import posixpath
from dataclasses import dataclass, field

from .syntax import ScenarioError, number, one_of

PAGE = 0x1000
KERNEL_LINK_ADDRESS = 0xFFFFFFFF81000000
KERNEL_PATH = "[kernel.kallsyms]"
# Where the first image of a kind goes unless it says otherwise; the next are SPACING apart.
DEFAULT_ADDRESSES = {
    "program": 0x400000, "library": 0x7F0000000000, "vdso": 0x7FFFF7FC0000,
    "module": 0xFFFFFFFFC0000000, "patch": 0xFFFFFFFFC8000000,
}
SPACING = 0x100000


@dataclass(eq=False)
class Image:
    kind: str
    path: str
    origin: str  # an expression for the linker
    bits: int = 64
    stored: tuple[str, ...] = ()
    source: list[str] = field(default_factory=list)
    # Known once it is assembled:
    address: int = 0
    code: bytes = b""
    functions: dict[str, int] = field(default_factory=dict)
    instructions: list[int] = field(default_factory=list)

    @property
    def name(self) -> str:
        return posixpath.basename(self.path).strip("[]").removesuffix(".ko")

    @property
    def is_user(self) -> bool:
        return self.kind in ("program", "library", "vdso")

    @property
    def mapped_size(self) -> int:
        return (len(self.code) // PAGE + 1) * PAGE

    @property
    def build_id(self) -> bytes:
        return hashlib.sha1(self.path.encode() + self.code).digest()


class ImageList:
    def __init__(self) -> None:
        self.images: list[Image] = []

    def add(self, kind: str, path: str, at: str, bits: str, stored: list[str]) -> None:
        earlier = sum(image.kind == kind for image in self.images)
        origin = at or hex(DEFAULT_ADDRESSES[kind] + earlier * SPACING)
        width = number(one_of(bits, "16", "32", "64"))
        self.images.append(Image(kind, path, origin, width, tuple(stored)))

    def add_user(self, kind: str, path: str, at: str, bits: str, stored: str) -> None:
        self.add(kind, path, at, bits, [one_of(stored, "symfs", "cache", "stale", "nowhere")])

    def do_program(self, path: str, *, at: str = "", bits: str = "64",
                   stored: str = "symfs") -> None:
        self.add_user("program", path, at, bits, stored)

    def do_library(self, path: str, *, at: str = "", bits: str = "64",
                   stored: str = "symfs") -> None:
        self.add_user("library", path, at, bits, stored)

    def do_vdso(self, *, at: str = "", bits: str = "64", stored: str = "cache") -> None:
        self.add_user("vdso", "[vdso]", at, bits, stored)

    def do_kernel(self, *, slide: str = "0", stored: str = "vmlinux") -> None:
        places = [one_of(place, "vmlinux", "kallsyms", "kcore", "nowhere")
                  for place in stored.split(",")]
        self.add("kernel", KERNEL_PATH, hex(KERNEL_LINK_ADDRESS + number(slide)), "64", places)

    def do_module(self, name: str, *, at: str = "") -> None:
        self.add("module", f"/lib/modules/6.1.0/kernel/{name}.ko", at, "64", [])

    def do_patch(self, name: str, *, at: str = "") -> None:
        self.add("patch", name, at, "64", [])

    def add_code(self, text: str) -> None:
        if not self.images:
            self.do_program("/bin/app")
        self.images[-1].source.append(text)

    def named(self, name: str) -> Image:
        for image in self.images:
            if image.name == name:
                return image
        raise ScenarioError(f"no image is named '{name}'")

    def of_kind(self, *kinds: str) -> list[Image]:
        return [image for image in self.images if image.kind in kinds]
