"""Disks, permissions and the machine itself."""

import os
import re

from coherence.guard.kinds import SYSTEM_FOLDERS, is_disposable
from coherence.guard.model import Call, Rule
from coherence.guard.situation import is_within, listed
from coherence.shell.model import Word, absolute

DEVICE = re.compile(r"/dev/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper/|mem\Z)")
_ASK = "leave it to a person"


def _names_a_device(call: Call) -> bool:
    """The same command on an image file harms nothing."""
    return any(
        text.startswith("/dev/") and not text.startswith("/dev/loop") for text in call.operands
    )


def _changes_partitions(call: Call) -> bool:
    return _names_a_device(call) and "print" not in call.operands


def _reaches_far(call: Call) -> str:
    """The whole of the system, the home folder or someone's keys; or the project, to lock it up."""
    situation, is_deep = call.situation, call.given.has("-R --recursive")
    mode, *targets = call.given.operands or [Word("")]
    is_mode = call.command.program == "chmod"
    is_wild = is_mode and bool(
        re.fullmatch(r"0?(?:777|666|0+)|[ao]?[+=]r?w[rxX]*|a-rwx", mode.text)
    )
    far = []
    for word in targets:
        path = absolute(Word(word.if_empty) if word.if_empty else word, call.cwd) or ""
        path = os.path.dirname(path) if path.endswith("/*") else path
        if not path or situation.is_scratch(path):
            continue
        if situation.is_inside(path):
            is_far = is_deep and is_wild and path == situation.top
        elif is_within(path, situation.home):
            is_far = (is_deep and path == situation.home) or (is_wild and not is_disposable(path))
        else:
            is_system = path == "/" or path.strip("/") in SYSTEM_FOLDERS
            is_own = path.startswith(("/etc/", "/usr/bin", "/usr/lib", "/bin/"))
            is_far = (is_deep and (is_system or is_own)) or (is_wild and (is_system or is_own))
        far += [path] * is_far
    return listed(far, "the permissions of")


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
        _ASK,
        "mkfs|mkfs.*|mke2fs|mkswap|blkdiscard, cryptsetup luksFormat|erase|luksErase, nvme format",
        probe=_names_a_device,
    ),
    Rule("disk.wipe", "erase a disk's signatures", _ASK, "wipefs", "-a --all -o", "-n --no-act"),
    Rule(
        "disk.partition",
        "rewrite a partition table",
        _ASK,
        "fdisk|sfdisk|sgdisk|gdisk|parted",
        unless="-l --list -p --print -d --dump",
        probe=_changes_partitions,
    ),
    Rule(
        "disk.volume",
        "destroy a volume",
        _ASK,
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
        _ASK,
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
        "-r",
    ),
    Rule("system.account", "delete an account", _ASK, "userdel|deluser"),
    Rule(
        "system.firewall",
        "drop the firewall's rules",
        _ASK,
        "iptables|ip6tables",
        "-F --flush",
    ),
    Rule("system.firewall-off", "turn the firewall off", _ASK, "ufw disable|reset, nft flush"),
)
