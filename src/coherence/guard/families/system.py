"""Disks, permissions and the machine itself."""

import os
import re

from coherence.guard.kinds import SYSTEM_FOLDERS, is_disposable
from coherence.guard.model import ASK, Call, Rule
from coherence.guard.situation import Situation, is_within, listed
from coherence.shell.model import Word, absolute

DEVICE = re.compile(r"/dev/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper/|mem\Z)")
_WIDE_OPEN_OR_SHUT = re.compile(r"0?(?:777|666|0+)|[ao]?[+=]r?w[rxX]*|a-rwx")


def _names_a_device(call: Call) -> bool:
    """The same command on an image file harms nothing."""
    return any(
        text.startswith("/dev/") and not text.startswith("/dev/loop") for text in call.operands
    )


def _changes_partitions(call: Call) -> bool:
    return _names_a_device(call) and "print" not in call.operands


def _reaches_far(call: Call) -> str:
    mode, *targets = call.given.operands or [Word("")]
    is_deep = call.given.has("-R --recursive")
    is_wild = call.command.program == "chmod" and bool(_WIDE_OPEN_OR_SHUT.fullmatch(mode.text))
    named = (absolute(Word(word.if_empty) if word.if_empty else word, call.cwd) for word in targets)
    paths = (os.path.dirname(path) if path.endswith("/*") else path for path in named if path)
    far = [path for path in paths if _is_far(path, call.situation, is_deep, is_wild)]
    return listed(far, "the permissions of")


def _is_far(path: str, situation: Situation, is_deep: bool, is_wild: bool) -> bool:
    """The whole of the system, the home folder or someone's keys; or the project, to lock it up."""
    if situation.is_scratch(path):
        return False
    if situation.is_inside(path):
        return is_deep and is_wild and path == situation.top
    if is_within(path, situation.home):
        return (is_deep and path == situation.home) or (is_wild and not is_disposable(path))
    is_top = path == "/" or path.strip("/") in SYSTEM_FOLDERS
    is_system = is_top or path.startswith(("/etc/", "/usr/bin", "/usr/lib", "/bin/"))
    return is_system and (is_deep or is_wild)


def _kills_everything(call: Call) -> bool:
    argv = call.command.argv
    return len(argv) > 2 and argv[-1] in ("-1", "1") and argv[1] not in ("-0", "-l", "-HUP")


WRITE_TO_DISK = Rule("disk.overwrite", "overwrite a disk", "write to an image file")
FORK_BOMB = Rule("system.fork-bomb", "start processes until the machine stops", "do not run it")
RULES = (
    WRITE_TO_DISK,
    FORK_BOMB,
    Rule(
        "disk.format",
        "erase a disk or a partition",
        ASK,
        "mkfs|mkfs.*|mke2fs|mkswap|blkdiscard, cryptsetup luksFormat|erase|luksErase, nvme format",
        probe=_names_a_device,
    ),
    Rule(
        "disk.wipe",
        "erase a disk's signatures",
        ASK,
        "wipefs",
        needs="-a --all -o",
        unless="-n --no-act",
    ),
    Rule(
        "disk.partition",
        "rewrite a partition table",
        ASK,
        "fdisk|sfdisk|sgdisk|gdisk|parted",
        unless="-l --list -p --print -d --dump",
        probe=_changes_partitions,
    ),
    Rule(
        "disk.volume",
        "destroy a volume",
        ASK,
        "lvremove|vgremove|pvremove, zfs|zpool destroy, btrfs subvolume delete, "
        "diskutil erase*|zeroDisk|secureErase|partitionDisk",
    ),
    Rule(
        "system.permissions",
        "replace permissions or owners that cannot be put back",
        "name the few files that need it, and give them no more than they need",
        "chmod|chown|chgrp",
        probe=_reaches_far,
    ),
    Rule(
        "system.power",
        "stop this machine, with everything that runs on it",
        ASK,
        "shutdown|reboot|halt|poweroff, systemctl reboot|poweroff|halt, init 0|6",
        unless="-c",
    ),
    Rule(
        "system.kill-all",
        "end every process that you may signal",
        "end the processes that you started, by their ids",
        "kill",
        probe=_kills_everything,
    ),
    Rule(
        "system.crontab",
        "delete every scheduled job",
        "save them with `crontab -l`, and install an edited copy",
        "crontab",
        needs="-r",
    ),
    Rule("system.account", "delete an account", ASK, "userdel|deluser"),
    Rule(
        "system.firewall",
        "drop the firewall's rules",
        ASK,
        "iptables|ip6tables",
        needs="-F --flush",
    ),
    Rule("system.firewall-off", "turn the firewall off", ASK, "ufw disable|reset, nft flush"),
)
