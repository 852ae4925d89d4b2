"""Encodes Intel PT packets as the SDM, volume 3, "Trace Packets and Data Types" lays them out."""

from .assembler import Labels
from .binary import u8, u16, u32, u64, unsigned
from .syntax import ScenarioError, number, one_of

EXTENDED = 0x02
TIP, TIP_PGE, TIP_PGD, FUP = 0x0D, 0x11, 0x01, 0x1D
# The payload bytes of each IP compression form, in the order in which they are tried.
IP_BYTES = {1: 2, 2: 4, 3: 6, 4: 6, 6: 8}
SIGN_EXTENDED = 3
FULL_FORMS = (3, 6)
SHORT_TNT_BITS, LONG_TNT_BITS = 6, 47
EXEC_MODES = {"16": 0, "64": 1, "32": 2}
TSX_STATES = {"commit": 0, "begin": 1, "abort": 2}
HAS_FUP = 0x80


def decompress_ip(form: int, payload: int, last_ip: int) -> int:
    bits = 8 * IP_BYTES[form]
    if form == SIGN_EXTENDED:
        return payload | (0xFFFF << bits if payload >> bits - 1 else 0)
    return last_ip >> bits << bits | payload


def tnt_payload(letters: str) -> int:
    if not letters or set(letters) - set("TN"):
        raise ScenarioError(f"'{letters}' is not a string of T and N")
    return int("1" + letters.replace("T", "1").replace("N", "0"), 2)


class PacketWriter:
    """A `do_` method for each packet; `ip` is always the bit which says that a FUP follows."""

    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self.data = bytearray()
        self.last_ip = 0
        # perf and libipt differ on the last IP after PSB and OVF, so the next is sent whole.
        self.wants_full_ip = False
        self.block_item_size = 8
        # The config terms without which there could not be such packets.
        self.terms: set[str] = set()
        # The offset and value of each TSC packet that tells the true time.
        self.timestamps: list[tuple[int, int]] = []

    def extended(self, opcode: int, payload: bytes = b"", term: str = "pt") -> None:
        self.terms.add(term)
        self.data += u8(EXTENDED, opcode) + payload

    def ip_packet(self, opcode: int, target: str, form: str) -> None:
        if not target:
            self.data += u8(opcode)
            return
        address = self.labels.address(target)
        usual = FULL_FORMS if self.wants_full_ip else IP_BYTES
        for tried in [number(one_of(form, *map(str, IP_BYTES)))] if form else usual:
            payload = address % 256 ** IP_BYTES[tried]
            if decompress_ip(tried, payload, self.last_ip) == address:
                self.data += u8(opcode | tried << 5) + unsigned(IP_BYTES[tried], payload)
                self.last_ip, self.wants_full_ip = address, False
                return
        raise ScenarioError(f"form {form} cannot give {address:#x} after {self.last_ip:#x}")

    def do_bytes(self, *digits: str) -> None:
        self.data += bytes.fromhex("".join(digits))

    def do_pad(self, count: str = "1") -> None:
        self.data += bytes(number(count))

    def do_psb(self) -> None:
        self.data += u8(EXTENDED, 0x82) * 8
        self.last_ip, self.wants_full_ip = 0, True

    def do_psbend(self) -> None:
        self.extended(0x23)

    def do_psb_plus(self, target: str = "", *, tsc: str = "", cbr: str = "",
                    mode: str = "64") -> None:
        self.do_psb()
        if tsc:
            self.do_tsc(tsc)
        if cbr:
            self.do_cbr(cbr)
        self.do_mode_exec(mode)
        if target:
            self.do_fup(target)
        self.do_psbend()

    def do_ovf(self) -> None:
        self.extended(0xF3)
        self.wants_full_ip = True

    def do_stop(self) -> None:
        self.extended(0x83)

    def do_tnt(self, *letters: str) -> None:
        """As many short packets as it takes."""
        bits = "".join(letters)
        for start in range(0, len(bits) or 1, SHORT_TNT_BITS):
            self.data += u8(tnt_payload(bits[start:start + SHORT_TNT_BITS]) << 1)

    def do_tnt_long(self, *letters: str) -> None:
        bits = "".join(letters)
        for start in range(0, len(bits) or 1, LONG_TNT_BITS):
            self.extended(0xA3, unsigned(6, tnt_payload(bits[start:start + LONG_TNT_BITS])))

    def do_tip(self, target: str = "", *, form: str = "") -> None:
        self.ip_packet(TIP, target, form)

    def do_tip_pge(self, target: str = "", *, form: str = "") -> None:
        self.ip_packet(TIP_PGE, target, form)

    def do_tip_pgd(self, target: str = "", *, form: str = "") -> None:
        self.ip_packet(TIP_PGD, target, form)

    def do_fup(self, target: str = "", *, form: str = "") -> None:
        self.ip_packet(FUP, target, form)

    def do_mode_exec(self, bits: str, *, interrupts: bool = False) -> None:
        self.data += u8(0x99, EXEC_MODES[one_of(bits, *EXEC_MODES)] | interrupts << 2)

    def do_mode_tsx(self, state: str) -> None:
        self.data += u8(0x99, 0x20 | TSX_STATES[one_of(state, *TSX_STATES)])

    def do_pip(self, cr3: str, *, guest: bool = False) -> None:
        self.extended(0x43, unsigned(6, number(cr3) >> 5 << 1 | guest))

    def do_vmcs(self, base: str) -> None:
        self.extended(0xC8, unsigned(5, number(base) >> 12))

    def do_mnt(self, payload: str) -> None:
        self.extended(0xC3, u8(0x88) + u64(number(payload)))

    def do_tsc(self, ticks: str, *, wrong: bool = False) -> None:
        self.terms.add("tsc")
        if not wrong:
            self.timestamps.append((len(self.data), number(ticks)))
        self.data += u8(0x19) + unsigned(7, number(ticks) % 2**56)

    def do_tma(self, ctc: str, fast_counter: str = "0") -> None:
        self.extended(0x73, u16(number(ctc)) + u8(0) + u16(number(fast_counter)), "mtc")

    def do_mtc(self, value: str) -> None:
        self.terms.add("mtc")
        self.data += u8(0x59, number(value))

    def do_cyc(self, cycles: str) -> None:
        self.terms.add("cyc")
        rest, low = divmod(number(cycles), 32)
        self.data += u8(low << 3 | (rest > 0) << 2 | 3)
        while rest:
            rest, low = divmod(rest, 128)
            self.data += u8(low << 1 | (rest > 0))

    def do_cbr(self, ratio: str) -> None:
        self.extended(0x03, u8(number(ratio), 0))

    def do_ptw(self, payload: str, *, size: str = "8", ip: bool = False) -> None:
        wide = one_of(size, "4", "8") == "8"
        self.extended(0x12 | wide << 5 | ip * HAS_FUP, unsigned(int(size), number(payload)), "ptw")
        if ip:
            self.terms.add("fup_on_ptw")

    def do_exstop(self, *, ip: bool = False) -> None:
        self.extended(0x62 | ip * HAS_FUP, term="pwr_evt")

    def do_mwait(self, hints: str, extensions: str = "0") -> None:
        self.extended(0xC2, u32(number(hints), number(extensions)), "pwr_evt")

    def do_pwre(self, state: str, sub_state: str = "0", *, hardware: bool = False) -> None:
        self.extended(0x22, u8(hardware << 7, number(state) << 4 | number(sub_state)), "pwr_evt")

    def do_pwrx(self, last: str, deepest: str, reason: str) -> None:
        states = number(last) << 4 | number(deepest)
        self.extended(0xA2, unsigned(5, number(reason) << 8 | states), "pwr_evt")

    def do_cfe(self, kind: str, vector: str = "0", *, ip: bool = False) -> None:
        self.extended(0x13, u8(number(kind) | ip * HAS_FUP, number(vector)), "event")

    def do_evd(self, kind: str, payload: str) -> None:
        self.extended(0x53, u8(number(kind)) + u64(self.labels.address(payload)), "event")

    def do_bbp(self, kind: str, *, size: str = "8") -> None:
        self.block_item_size = number(one_of(size, "4", "8"))
        self.extended(0x63, u8((size == "4") << 7 | number(kind)))

    def do_bip(self, item: str, payload: str) -> None:
        self.data += u8(number(item) << 3 | 4)
        self.data += unsigned(self.block_item_size, self.labels.address(payload))

    def do_bep(self, *, ip: bool = False) -> None:
        self.extended(0x33 | ip * HAS_FUP)

    def do_trig(self, triggers: str, *, count: str = "", ip: bool = False) -> None:
        self.data += u8(0xD9, ip * HAS_FUP | bool(count) << 6, number(triggers))
        if count:
            self.data += u16(number(count))
