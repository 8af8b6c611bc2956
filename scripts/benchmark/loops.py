"""Counts the instructions that a scan's inner loop issues, from the disassembly of a program."""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

INSTRUCTION = re.compile(r"/\*([0-9a-f]{4,})\*/\s+(?:@!?U?P\d )?([A-Z0-9]+)(\S*)([^;]*);")
LOGIC_UNIT = ("LOP3", "SHF", "LEA", "PRMT", "SEL", "IADD3", "ISETP", "VOTE", "VIMNMX", "VIADDMNMX")


@dataclass(frozen=True)
class Instruction:
    address: int
    opcode: str
    text: str

    @property
    def target(self) -> int | None:
        return int(re.findall(r"0x\w+", self.text)[-1], 16) if self.opcode == "BRA" else None


@dataclass(frozen=True)
class Scan:
    name: str
    symbol: str  # a pattern for its kernel's name
    marker: str  # a pattern for instructions that only its inner loop has many of
    markers: int  # how many the loop has
    words: int  # of one thread, in one pass of the loop
    most: float  # instructions a word; CUDA 13.0's loop has about 2% fewer


SCANS = (
    Scan("Philox, rare words", "philox_filterILi0ELb1", "DMUL", 256, 64, 14.0),
    Scan("XORWOW, rare words", "xorwow_filterILb1", "LOP3.*0x96", 320, 160, 3.0),
    Scan("XORWOW, one threshold", "xorwow_thresholdsILi1", "LOP3.*0x96", 320, 160, 5.3),
    Scan("MRG32k3a, rare words", "mrg_filterILi1", "IMMA", 48, 64, 3.75),
    Scan("Threefry, either end", "threefry_filter", "VIMNMX3", 8, 16, 74.0),
)


def kernels_of(program: str) -> Iterator[tuple[str, list[Instruction]]]:
    command = ["cuobjdump", "-sass", "-arch", "sm_90", program]
    for kernel in subprocess.check_output(command, text=True).split("Function : ")[1:]:
        found = INSTRUCTION.finditer(kernel)
        yield (
            kernel.split()[0],
            [Instruction(int(m[1], 16), m[2], m[2] + m[3] + m[4]) for m in found],
        )


def inner_loop(code: list[Instruction], scan: Scan) -> list[Instruction]:
    """The shortest loop with the scan's markers, less what its branches skip that has none."""
    marked = [each.address for each in code if re.match(scan.marker, each.text)]

    def markers_between(first: int, last: int) -> int:
        return sum(first <= address <= last for address in marked)

    loops = [
        (each.target, each.address)
        for each in code
        if each.target is not None and markers_between(each.target, each.address) >= scan.markers
    ]
    if not loops:
        sys.exit(f"the loop of {scan.name} has another form than scripts/loops expects")
    resume, end = min(loops, key=lambda loop: loop[1] - loop[0])
    issued = []
    for each in code:
        if not resume <= each.address <= end:
            continue
        issued.append(each)
        if each.target is not None and markers_between(each.address, each.target) == 0:
            resume = max(resume, each.target)
    return issued


def main(program: str) -> int:
    kernels = dict(kernels_of(program))
    print("| Scan | Instructions a word | On the logic unit | Moves a pass | Allowed |")
    print("|---" * 5 + "|")
    grown = False
    for scan in SCANS:
        name = next((name for name in kernels if re.search(scan.symbol, name)), None)
        if name is None:
            sys.exit(f"{program} has no code for sm_90; build it with CUDA for that architecture")
        loop = inner_loop(kernels[name], scan)
        length = len(loop) / scan.words
        logic = sum(each.opcode.startswith(LOGIC_UNIT) for each in loop) / scan.words
        moves = sum("MOV" in each.text for each in loop)
        verdict = " **exceeded**" if length > scan.most else ""
        grown = grown or length > scan.most
        print(f"| {scan.name} | {length:.2f} | {logic:.2f} | {moves} | {scan.most}{verdict} |")
    return int(grown)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
