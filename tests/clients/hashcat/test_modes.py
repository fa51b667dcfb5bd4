"""hashcat's self-test and a small search, for ten hash modes and its three kinds of attack.

The hashes are made here, by hashlib and the C library's `crypt`.
"""

import ctypes
import hashlib
import hmac
import os
import subprocess
from base64 import b64encode
from pathlib import Path

import pytest

PASSWORD = b"graphics42"
# Its hash is given too, and no attack tries it.
DECOY = b"not in any list"
EXHAUSTED = 1


def crypt(password: bytes, setting: bytes) -> str:
    function = ctypes.CDLL("libcrypt.so.1").crypt
    function.restype = ctypes.c_char_p
    return function(password, setting).decode()


def pbkdf2_sha256(password: bytes) -> str:
    salt, rounds = b"pepper", 1000
    key = hashlib.pbkdf2_hmac("sha256", password, salt, rounds)
    return f"sha256:{rounds}:{b64encode(salt).decode()}:{b64encode(key).decode()}"


def wpa_pmkid(password: bytes) -> str:
    network, access_point, station = b"example", b"\2\0\0\0\0\1", b"\2\0\0\0\0\2"
    key = hashlib.pbkdf2_hmac("sha1", password, network, 4096, 32)
    pmkid = hmac.digest(key, b"PMK Name" + access_point + station, "sha1")[:16]
    return f"WPA*01*{pmkid.hex()}*{access_point.hex()}*{station.hex()}*{network.hex()}***"


FILES = {
    "words": "password\ngraphics42\ngraphics43\n",
    "stems": "compute\ngraphics\n",
    "endings": "41\n42\n43\n",
    "rules": "u\n$4 $2\nr\n",
}
# For slow hashes, hashcat would tune itself with millions of threads. It wants force for a limit.
WORDS = ["-a0", "words", "--kernel-accel=1", "--force"]
RULES = ["-a0", "stems", "--rules-file=rules"]
PAIRS = ["-a1", "stems", "endings"]
MASK = ["-a3", "?l?laphics?d?d"]
OPTIMISED = ["-O"]

MODES = {
    "md5": (0, RULES, lambda it: hashlib.md5(it).hexdigest()),
    "sha1": (100, MASK + OPTIMISED, lambda it: hashlib.sha1(it).hexdigest()),
    "ntlm": (1000, MASK, lambda it: crypt(it, b"$3$").removeprefix("$3$$")),
    "sha256": (1400, PAIRS, lambda it: hashlib.sha256(it).hexdigest()),
    "sha512": (1700, MASK, lambda it: hashlib.sha512(it).hexdigest()),
    "md5crypt": (500, WORDS, lambda it: crypt(it, b"$1$pepper")),
    "sha512crypt": (1800, WORDS, lambda it: crypt(it, b"$6$rounds=1000$pepper")),
    "bcrypt": (3200, WORDS, lambda it: crypt(it, b"$2b$04$abcdefghijklmnopqrstuu")),
    "pbkdf2": (10900, WORDS, pbkdf2_sha256),
    "wpa": (22000, WORDS, wpa_pmkid),
}


@pytest.fixture(scope="session", autouse=True)
def forget_one_module():
    """hashcat keeps what our linker gave it, which saves minutes of NVRTC. One is linked anew."""
    for module in Path(os.environ["XDG_CACHE_HOME"]).glob("hashcat/kernels/shared.*"):
        module.unlink()


@pytest.mark.parametrize("name", MODES)
def test_mode(name, tmp_path):
    mode, attack, hash_of = MODES[name]
    for file, text in {**FILES, "hashes": f"{hash_of(DECOY)}\n{hash_of(PASSWORD)}\n"}.items():
        (tmp_path / file).write_text(text)

    command = ["hashcat", "--backend-ignore-opencl", "--backend-ignore-hip", "--potfile-disable"]
    command += ["--outfile=found", "--outfile-format=1,2", f"-m{mode}", "hashes", *attack]
    run = subprocess.run(
        command,
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )

    assert "Finished self-test" in run.stdout, run.stdout
    assert "self-test failed" not in run.stdout, run.stdout
    assert run.returncode == EXHAUSTED, run.stdout
    [found] = (tmp_path / "found").read_text().splitlines()
    digest, _, password = found.rpartition(":")
    assert password == PASSWORD.decode()
    # For WPA, hashcat prints only some of the fields.
    assert digest.split(":")[0] in hash_of(PASSWORD)
