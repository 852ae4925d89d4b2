"""Little-endian fields and padded strings."""


def unsigned(size: int, *values: int) -> bytes:
    """Negative values wrap, so that -1 is all ones; values that are too large are refused."""
    return b"".join(value.to_bytes(size, "little", signed=value < 0) for value in values)


def u8(*values: int) -> bytes:
    return unsigned(1, *values)


def u16(*values: int) -> bytes:
    return unsigned(2, *values)


def u32(*values: int) -> bytes:
    return unsigned(4, *values)


def u64(*values: int) -> bytes:
    return unsigned(8, *values)


def padded(data: bytes, alignment: int = 8, filler: bytes = b"\0") -> bytes:
    return data + filler * (-len(data) % alignment)


def string(text: str, alignment: int = 8) -> bytes:
    return padded(text.encode() + b"\0", alignment)
