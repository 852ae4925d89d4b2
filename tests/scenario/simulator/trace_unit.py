"""The trace unit of one CPU, which takes at random whatever freedom the hardware has."""

from dataclasses import dataclass
from random import Random

from builder.packets import LONG_TNT_BITS, SHORT_TNT_BITS

RETURN_STACK_SIZE = 64
TICKS_PER_CTC = 4
MTC_PERIOD = 3
MTC_TICKS = TICKS_PER_CTC << MTC_PERIOD
CORE_RATIO = 20
CLOCK_SETTINGS = f"tsc-ctc={TICKS_PER_CTC}/1 mtc_period={MTC_PERIOD} nonturbo={CORE_RATIO}"


@dataclass(frozen=True)
class Config:
    mtc: bool
    cyc: bool
    noretcomp: bool
    long_tnt: bool
    defer_chance: float
    psb_chance: float


class TraceUnit:
    def __init__(self, config: Config, random: Random, now: int) -> None:
        self.config = config
        self.random = random
        self.now = self.last_cyc = self.first_bit_time = now
        self.packets: list[str] = []
        self.bits = ""
        self.deferred: list[str] = []
        self.return_stack: list[str] = []

    def write(self, packet: str) -> None:
        self.packets.append(packet)
        if self.random.random() < 0.1:
            self.packets.append(f"pad {self.random.randint(1, 20)}")
        if self.random.random() < 0.01:
            self.packets.append("cut")

    def write_cyc(self, time: int) -> None:
        if self.config.cyc and time > self.last_cyc:
            self.write(f"cyc {time - self.last_cyc}")
            self.last_cyc = time

    def flush(self) -> None:
        if self.bits:
            self.write_cyc(self.first_bit_time)
            self.write(f"{'tnt.long' if self.config.long_tnt else 'tnt'} {self.bits}")
        for target in self.deferred:
            self.write(f"tip {target}")
        self.bits, self.deferred = "", []

    def send(self, *packets: str) -> None:
        self.flush()
        self.write_cyc(self.now)
        for packet in packets:
            self.write(packet)

    def wait(self, ticks: int) -> None:
        end = self.now + ticks
        while self.config.mtc and (period := self.now // MTC_TICKS + 1) * MTC_TICKS <= end:
            self.now = period * MTC_TICKS
            self.send(f"mtc {period % 256}")
        self.now = end

    def timestamp(self) -> list[str]:
        ctc, fast_counter = divmod(self.now, TICKS_PER_CTC)
        return [f"tsc {self.now}", *([f"tma {ctc % 2**16} {fast_counter}"] * self.config.mtc)]

    def psb(self, ip: str | None) -> None:
        """`ip` is None while tracing is off."""
        position = [f"fup {ip}"] if ip else []
        self.send("psb", *self.timestamp(), f"cbr {CORE_RATIO}", "mode.exec 64", *position,
                  "psbend")
        self.return_stack.clear()

    def maybe_psb(self, ip: str | None) -> None:
        if self.random.random() < self.config.psb_chance:
            self.psb(ip)

    def bit(self, taken: bool) -> None:
        if not self.bits:
            self.first_bit_time = self.now
        self.bits += "T" if taken else "N"
        if len(self.bits) == (LONG_TNT_BITS if self.config.long_tnt else SHORT_TNT_BITS):
            self.flush()

    def tip(self, target: str) -> None:
        self.send(f"tip {target} {self.random.choice(['', '', '', 'form=3', 'form=6'])}")

    def indirect(self, target: str) -> None:
        if self.bits and self.random.random() < self.config.defer_chance:
            self.deferred.append(target)
        else:
            self.tip(target)

    def call(self, return_address: str) -> None:
        self.return_stack = [*self.return_stack, return_address][-RETURN_STACK_SIZE:]

    def near_return(self, target: str) -> None:
        if not self.config.noretcomp and self.return_stack[-1:] == [target]:
            self.return_stack.pop()
            self.bit(True)
            return
        self.tip(target)
        # libipt does not pop here. Compressing against no older call suits either rule.
        self.return_stack.clear()
