"""Whose program is at the other end of a loopback connection. Only Linux tells."""

import ipaddress
import os
import socket
import struct
import sys

# From sock_diag(7). A request is a header, and the ports and addresses of one TCP socket.
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 4, 20, 1
_REQUEST = struct.Struct("=IHH8xBB2xi4s16s16s4xq")
_ANY = -1
# The reply's type, and the socket's user and inode.
_REPLY = struct.Struct("=4xH74xII")

type Address = tuple[str, int]


def is_other_user(client: Address, server: Address) -> bool:
    """Root is not one: it can read the photos anyway, and relays such as WSL's run as root."""
    if sys.platform != "linux":
        return False
    ends = [ipaddress.ip_address(host).packed for host, _ in (client, server)]
    family = socket.AF_INET if len(ends[0]) == 4 else socket.AF_INET6
    ports = struct.pack("!HH", client[1], server[1])
    header = (_REQUEST.size, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST)
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(
                _REQUEST.pack(*header, family, socket.IPPROTO_TCP, _ANY, ports, *ends, _ANY)
            )
            kind, user, inode = _REPLY.unpack_from(kernel.recv(4096))
    except OSError:
        return False  # a sandbox may not have this interface
    # A socket that its program has closed has no inode, and claims to be root's.
    return kind == _SOCK_DIAG_BY_FAMILY and (user not in (0, os.geteuid()) or inode == 0)
