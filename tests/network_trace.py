"""Every address that a command, or any process it starts, binds, connects or sends to."""

import ipaddress
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ADDRESS = re.compile(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"')


def traced(command, **options):
    """Run the command. Gives its result, and the calls that name an internet address."""
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "trace")
        calls = "trace=bind,connect,sendto,sendmmsg"
        tracer = ["strace", "-f", "--seccomp-bpf", "-qq", "-s0", "-e", calls, "-o", log]
        result = subprocess.run([*tracer, *command], capture_output=True, text=True, **options)
        return result, [line for line in log.read_text().splitlines() if ADDRESS.search(line)]


def beyond_loopback(calls):
    def is_loopback(text):
        address = ipaddress.ip_address(text)
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback

    return [call for call in calls if not all(map(is_loopback, ADDRESS.findall(call)))]
