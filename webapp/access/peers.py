"""Asks the operating system whether a loopback connection comes from the account that runs this process.

Each way of asking looks for the client's own socket, and answers False where it cannot tell. Root is not trusted
as such: WSL's relay and many proxies run as root, and carry anybody's requests.
"""

from __future__ import annotations

import ipaddress
import os
import socket
import struct
import sys
from contextlib import suppress
from typing import Any

import psutil

Endpoint = tuple[str, int]
"""An IP address and a port."""

# From sock_diag(7) and <linux/inet_diag.h>.
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, _ANY = 4, 20, 1, 0xFFFFFFFF
_HEADER = struct.Struct("=IHHII")
_REQUEST = struct.Struct("=BB2xI36s4xII")
_REPLY = struct.Struct("=4x4s56xII")

_last_client_pid = 0


def is_own_connection(client: Endpoint, server: Endpoint) -> bool:
    if sys.platform == "win32":
        return by_connection_table(client, server)
    if sys.platform == "linux":
        with suppress(OSError):  # Some kernels and sandboxes lack sock_diag.
            return by_socket_uid(client, server)
    return by_own_processes(client, server)


def by_socket_uid(client: Endpoint, server: Endpoint) -> bool:
    """Linux: one look-up in the kernel, which knows the account that made each socket."""
    source, destination = _address(client[0]), _address(server[0])
    sought = struct.pack("!HH16s16s", client[1], server[1], source.packed, destination.packed)
    family = socket.AF_INET6 if source.version == 6 else socket.AF_INET
    request = _REQUEST.pack(family, socket.IPPROTO_TCP, _ANY, sought, _ANY, _ANY)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(_HEADER.pack(_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, 0, 0) + request)
        reply = kernel.recv(8192)
    if _HEADER.unpack_from(reply)[1] != _SOCK_DIAG_BY_FAMILY:
        code = -struct.unpack_from("=i", reply, _HEADER.size)[0]
        raise OSError(code, os.strerror(code))
    ports, uid, inode = _REPLY.unpack_from(reply, _HEADER.size)
    # With no such connection, the kernel gives a listener on the client's port. A closed socket has uid 0 and no inode.
    return ports == sought[:4] and inode != 0 and uid == os.geteuid()


def by_own_processes(client: Endpoint, server: Endpoint) -> bool:
    """macOS: only root may list every socket, but an account may list those of its own processes."""
    global _last_client_pid
    for pid in sorted(psutil.pids(), key=lambda pid: (pid != _last_client_pid, -pid)):
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            own = process.uids().real == os.getuid()
            if own and any(_joins(connection, client, server) for connection in process.net_connections("tcp")):
                _last_client_pid = pid
                return True
    return False


def by_connection_table(client: Endpoint, server: Endpoint) -> bool:
    """Windows: any account may list every connection with its process. A closed one has no process."""
    with suppress(psutil.Error, OSError):
        for connection in psutil.net_connections("tcp"):
            if connection.pid and _joins(connection, client, server):
                return psutil.Process(connection.pid).username() == psutil.Process().username()
    return False


def _joins(connection: Any, client: Endpoint, server: Endpoint) -> bool:
    ends = ((connection.laddr, client), (connection.raddr, server))
    return all(end and end.port == port and _address(end.ip) == _address(ip) for end, (ip, port) in ends)


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """Some programs, Java's among them, reach an IPv4 address through an IPv6 socket."""
    address = ipaddress.ip_address(text)
    return getattr(address, "ipv4_mapped", None) or address
