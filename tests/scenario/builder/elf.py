"""Reads what the linker made, and writes executables and kcore files."""

import struct
from dataclasses import dataclass

from .binary import padded, string, u8, u16, u32, u64, unsigned
from .images import PAGE

# Where write_executable() puts the code in the file.
CODE_OFFSET = PAGE

ET_EXEC, ET_DYN, ET_CORE = 2, 3, 4
EM_386, EM_X86_64 = 3, 62
PT_LOAD, PT_NOTE = 1, 4
SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_NOTE = 1, 2, 3, 7
SHF_ALLOC, SHF_EXECINSTR = 2, 4
GLOBAL_FUNCTION, GLOBAL_UNTYPED = 0x12, 0x10
NT_GNU_BUILD_ID = 3
READ_AND_EXECUTE = 5
INT3 = b"\xcc"


@dataclass(frozen=True)
class Linked:
    sections: dict[str, bytes]
    symbols: dict[str, int]


def read_linked(data: bytes) -> Linked:
    def text_at(table: bytes, offset: int) -> str:
        return table[offset:table.index(0, offset)].decode()

    start, count, names = struct.unpack_from("<Q12xHH", data, 40)
    headers = list(struct.iter_unpack("<I20xQQ24x", data[start:start + 64 * count]))
    contents = [(name, data[offset:offset + size]) for name, offset, size in headers]
    sections = {text_at(contents[names][1], name): content for name, content in contents}
    return Linked(sections, {
        text_at(sections[".strtab"], name): value
        for name, value in struct.iter_unpack("<I4xQ8x", sections[".symtab"])
    })


@dataclass(frozen=True)
class Layout:
    """The structures whose shape depends on the ELF class."""

    wide: bool

    def words(self, *values: int) -> bytes:
        return unsigned(8 if self.wide else 4, *values)

    def file_header(self, kind: int, segments: int, sections_at: int, sections: int) -> bytes:
        size, segment_size, section_size = (64, 56, 64) if self.wide else (52, 32, 40)
        return (padded(b"\x7fELF" + u8(2 if self.wide else 1, 1, 1), 16)
                + u16(kind, EM_X86_64 if self.wide else EM_386) + u32(1)
                + self.words(0, size, sections_at) + u32(0)
                + u16(size, segment_size, segments, section_size, sections, max(sections - 1, 0)))

    def segment(self, kind: int, offset: int, address: int, size: int) -> bytes:
        extent = self.words(offset, address, address, size, size)
        alignment = PAGE if kind == PT_LOAD else 4
        if self.wide:
            return u32(kind, READ_AND_EXECUTE) + extent + u64(alignment)
        return u32(kind) + extent + u32(READ_AND_EXECUTE, alignment)

    def section(self, name: int, kind: int, flags: int, address: int, offset: int,
                size: int) -> bytes:
        # The symbol table's names are in section 4, and its first global symbol is number 1.
        link, info, entry = (4, 1, 24 if self.wide else 16) if kind == SHT_SYMTAB else (0, 0, 0)
        return (u32(name, kind) + self.words(flags, address, offset, size) + u32(link, info)
                + self.words(4, entry))

    def symbol(self, name: int, address: int, size: int) -> bytes:
        kind = u8(GLOBAL_FUNCTION if size else GLOBAL_UNTYPED, 0) + u16(1)
        extent = self.words(address, size)
        return u32(name) + (kind + extent if self.wide else extent + kind)


def write_executable(kind: int, bits: int, address: int, code: bytes,
                     symbols: list[tuple[str, int, int]], build_id: bytes) -> bytes:
    """Each symbol is a name, an offset in `code` and a size."""
    layout = Layout(bits == 64)
    names = bytearray(1)

    def intern(name: str) -> int:
        start = len(names)
        names.extend(string(name, 1))
        return start

    table = bytes(len(layout.symbol(0, 0, 0))) + b"".join(
        layout.symbol(intern(name), address + offset, size) for name, offset, size in symbols)
    titles = [intern(name) for name in (".text", ".note.gnu.build-id", ".symtab", ".strtab")]
    note = u32(4, len(build_id), NT_GNU_BUILD_ID) + b"GNU\0" + build_id
    text = padded(code + INT3, PAGE, INT3)
    note_at = CODE_OFFSET - 64
    table_at = CODE_OFFSET + len(text)
    names_at = table_at + len(table)
    tables = padded(table + names)
    sections = [
        layout.section(titles[0], SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, address, CODE_OFFSET,
                       len(text)),
        layout.section(titles[1], SHT_NOTE, 0, 0, note_at, len(note)),
        layout.section(titles[2], SHT_SYMTAB, 0, 0, table_at, len(table)),
        layout.section(titles[3], SHT_STRTAB, 0, 0, names_at, len(names)),
    ]
    headers = (layout.file_header(kind, 2, table_at + len(tables), len(sections) + 1)
               + layout.segment(PT_LOAD, CODE_OFFSET, address, len(text))
               + layout.segment(PT_NOTE, note_at, 0, len(note)))
    return (padded(padded(headers, note_at) + note, CODE_OFFSET) + text + tables
            + bytes(len(sections[0])) + b"".join(sections))


def write_core(memory: dict[int, bytes]) -> bytes:
    layout = Layout(wide=True)
    headers, contents = layout.file_header(ET_CORE, len(memory), 0, 0), b""
    for address, code in memory.items():
        text = padded(code + INT3, PAGE, INT3)
        headers += layout.segment(PT_LOAD, PAGE + len(contents), address, len(text))
        contents += text
    return padded(headers, PAGE) + contents
